//! Three instances on a three-node MySQL Group Replication cluster, through changes of primary.
#![allow(clippy::unwrap_used, clippy::expect_used, reason = "a panic is how a test fails")]

#[path = "../support/mod.rs"]
mod support;

#[path = "../suite/faults/embedded.rs"]
mod embedded;
mod group;

use std::time::{Duration, Instant};

use self::embedded::Embedded;
use self::group::Group;
use self::support::{Load, Proxy, Server, Webhook, eventually};

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn nothing_is_lost_or_doubled_when_the_primary_is_killed_or_steps_down() {
    let mut group = Group::start().await;
    let db = group.members[0].database().await;
    // The proxy stands in for MySQL Router, and is less helpful: it leaves open the connections to a former primary.
    let router = Proxy::to(group.members[0].address()).await;
    let routed = db.through(router.address());
    let mut servers: [Server; 3] = tokio::join!(Server::on(&routed), Server::on(&routed), Server::on(&routed)).into();
    let load = Load::on(servers.iter().map(|server| server.address())).connections(24).retrying().start();
    load.wait_for_acknowledged(1000).await;

    let killed = Instant::now();
    group.members[0].process.kill();
    let elected = group.wait_for_primary_among(&[1, 2]).await;
    router.switch_to(group.members[elected].address());
    println!("a new primary was elected {:.1?} after the kill", killed.elapsed());
    let routed_again = Instant::now();
    load.wait_for_acknowledged(100).await;
    println!("intake resumed {:.1?} after that", routed_again.elapsed());
    load.wait_for_acknowledged(1000).await;

    group.rejoin(0).await;
    group.hand_over_to(0).await;
    router.switch_to(group.members[0].address());
    load.wait_for_acknowledged(1000).await;
    let told = load.stop().await;
    println!("answers: {:?}; the slowest took {:.1?}", told.answers(), told.latency(1.0));

    told.assert_only(&[200, 202, 503]);
    assert!(told.count(503) > 0 && told.latency(1.0) < Duration::from_secs(5));
    group.wait_for_all_to_match(0).await;
    for member in &group.members {
        let copy = db.through(member.address());
        copy.assert_holds(&told).await;
        assert_eq!(copy.count("webhook_events").await, told.acknowledged().len());
    }
    for server in &mut servers {
        server.wait_until_ready().await;
        let before_the_kill = Webhook::event(&told.attempts[0].event_id);
        assert_eq!(server.send(before_the_kill).await.status, 200);
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn idle_instances_neither_hold_up_a_planned_switch_nor_notice_it() {
    let group = Group::start().await;
    let db = group.members[0].database().await;
    let started = Instant::now();
    group.hand_over_to(1).await;
    let without_hookproof = started.elapsed();
    let router = Proxy::to(group.members[1].address()).await;
    let routed = db.through(router.address());
    let server = Server::on(&routed).await;
    let host = Embedded::on(&routed).await;
    // Each is left with several open connections.
    let before = Load::on([server.address(), host.address]).events(400).retrying().run().await;

    let started = Instant::now();
    group.hand_over_to(2).await;
    let took = started.elapsed();
    router.switch_to(group.members[2].address());

    println!("the switch took {took:.1?}, and {without_hookproof:.1?} without hookproof");
    // An open transaction would hold it up until its connection is closed, after 45 s or more.
    assert!(took < without_hookproof + Duration::from_secs(10));
    assert_eq!(server.send(Webhook::event("evt_to_the_service")).await.status, 202);
    assert_eq!(Webhook::event("evt_to_the_host").send(host.address).await.status, 202);
    let stored = before.acknowledged().len() + 2;
    let handled =
        async || (routed.count("webhook_deliveries WHERE status = 'completed'").await == stored).then_some(());
    eventually("the host to handle every event", handled).await;
}

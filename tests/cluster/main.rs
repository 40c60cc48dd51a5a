//! Three instances on a three-node MySQL Group Replication cluster, through changes of primary.
#![allow(clippy::unwrap_used, clippy::expect_used, reason = "a panic is how a test fails")]

#[path = "../support/mod.rs"]
mod support;

mod group;

use std::time::{Duration, Instant};

use self::group::Group;
use self::support::{Load, Proxy, Server, Webhook};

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

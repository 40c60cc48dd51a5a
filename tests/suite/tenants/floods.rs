//! One tenant's flood, and a stranger's made-up names.

use super::rig::*;
use crate::support::*;

on_both_stores!(
    a_flood_leaves_other_tenants_their_receipts_and_made_up_names_add_none,
    in_a_full_room_the_flooding_tenants_requests_give_way
);

async fn a_flood_leaves_other_tenants_their_receipts_and_made_up_names_add_none(db: Database) {
    let server = serve(&db, "[server.flood]\nburst = 10\nper-second = 0.1").await;
    let flood = |number: usize, id: &str| match number % 2 {
        0 => event("acme", id).secret("wrong"),
        _ => event(&format!("made-up-{number}"), id),
    };
    Load::on([server.address()]).events(400).requests(flood).run().await.assert_only(&[401]);
    let own = db.count("webhook_receipt_logs WHERE tenant IS NOT NULL").await;
    assert!((10..40).contains(&own), "{own} receipts of their own");
    db.assert_outcomes(&[("SIGNATURE_MISMATCH", 400)]).await;
    assert_eq!(db.count("webhook_tenants").await, 2);
    assert_eq!(db.column("SELECT DISTINCT tenant FROM webhook_kept_rejections WHERE known = 1").await, ["acme"]);

    let refused = server.send(event("globex", "evt_1").secret("wrong")).await;
    assert_eq!(db.receipt(&refused, "tenant, outcome").await, ["globex", "SIGNATURE_MISMATCH"]);
}

async fn in_a_full_room_the_flooding_tenants_requests_give_way(db: Database) {
    let mut server = serve(&db, "").await;
    for number in 0..6 {
        server.send(event("acme", &format!("evt_{number}")).secret("wrong")).await;
    }
    server.send(event("globex", "evt_1").secret("wrong")).await;
    // They fill the room, and the other tenant's row is the largest of the address that all came from.
    let charge = "CASE tenant WHEN 'acme' THEN 40 ELSE 60 END * 1048576";
    db.execute(&format!("UPDATE webhook_kept_rejections SET bytes = {charge}")).await;
    server.restart().await;
    server.send(event("initech", "evt_1")).await;
    let of_flooder = "webhook_kept_rejections WHERE tenant = 'acme'";
    eventually("a row to give way", async || (db.count(of_flooder).await == 5).then_some(())).await;
    let others = "SELECT tenant FROM webhook_kept_rejections WHERE tenant <> 'acme' ORDER BY tenant";
    assert_eq!(db.column(others).await, ["globex", "initech"]);
}

#[tokio::test]
async fn many_tenants_take_little_memory_and_leave_a_short_log() {
    const TENANTS: usize = 100_000;
    let db = Database::sqlite();
    let none = installation(&db, "").serve().await.process.peak_resident_kib();
    let hookproof = builder(&connect(&db).await, SOURCE).build().unwrap();
    let names = (0..TENANTS).map(|number| format!("{number:032}"));
    hookproof.set_tenants("ats", names.map(|name| (name.clone(), tenant(&name)))).await.unwrap();
    assert_eq!(db.count("webhook_tenant_changes").await, 11_000);

    let server = installation(&db, "").serve().await;
    assert_eq!(server.send(event(&format!("{:032}", TENANTS - 1), "evt_1")).await.status, 202);
    let each = (server.process.peak_resident_kib() - none) * 1024 / TENANTS as u64;
    println!("{each} bytes for each tenant");
    assert!(each < 700, "{each} bytes for each tenant");
}

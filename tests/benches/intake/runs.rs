//! The runs, each on an empty database of one MySQL.

use std::{net::SocketAddr, process::Command, time::Duration};

use crate::{
    baseline,
    rig::{installation, seed, url},
    support::{Connection, Database, Distance, Load, Port, PrivateMysql, Process, Told, Webhook, eventually},
};

pub struct Runs {
    mysql: PrivateMysql,
    distance: Distance,
}

/// What the senders send.
#[derive(Clone, Copy)]
pub struct Work {
    pub connections: usize,
    pub kib: usize,
    /// The percentage of requests that repeat one of the latest events under a new nonce.
    pub duplicates: usize,
    /// The percentage that is signed with a wrong secret.
    pub forged: usize,
    /// Whether MySQL is a millisecond away.
    pub far: bool,
}

pub const RUN: Duration = Duration::from_secs(4);

impl Default for Work {
    fn default() -> Self {
        Self { connections: 64, kib: 1, duplicates: 0, forged: 0, far: false }
    }
}

impl Runs {
    pub fn on_server(mysql: PrivateMysql) -> Self {
        Self { distance: Distance::to(mysql.address(), Duration::from_millis(1)), mysql }
    }

    pub async fn migrated(&self) -> Database {
        let db = self.mysql.database().await;
        prepare(&db).await;
        db
    }

    pub async fn on_mysql(&self, work: Work) -> f64 {
        self.on_scratch(async |db| self.on(db, work).await).await
    }

    pub async fn on_sqlite(&self, work: Work) -> f64 {
        let db = Database::sqlite();
        prepare(&db).await;
        self.on(&db, work).await
    }

    /// hookproof's rate, once it is seen that every accepted event was stored.
    pub async fn on(&self, db: &Database, work: Work) -> f64 {
        let before = db.count("webhook_events").await;
        let server = installation(&self.reached(db, work)).serve().await;
        let told = send(server.address(), work).await;
        drop(server);
        assert_eq!(db.count("webhook_events").await - before, told.count(202));
        told.per_second()
    }

    pub async fn baseline(&self, work: Work) -> f64 {
        self.on_scratch(async |db| {
            db.execute(baseline::TABLES).await;
            self.in_role("serve-baseline", db, work).await.per_second()
        })
        .await
    }

    pub async fn inline(&self, work: Work) -> f64 {
        self.on_scratch(async |db| {
            let told = self.in_role("serve-inline", db, work).await;
            assert_eq!(db.count("webhook_deliveries WHERE status = 'completed'").await, told.count(202));
            told.per_second()
        })
        .await
    }

    pub async fn during_cleanup(&self, rows: usize) -> f64 {
        self.on_scratch(async |db| {
            let server = installation(db).serve().await;
            seed::expired_rows(db, rows).await;
            let mut cleanup = server.spawn(&["cleanup"]);
            let rate = send(server.address(), Work::default()).await.per_second();
            assert_eq!(cleanup.exited(), None, "cleanup ended before the run did");
            rate
        })
        .await
    }

    /// Resident KiB: idle, and the most under this work.
    pub async fn memory(&self, work: Work) -> [u64; 2] {
        self.on_scratch(async |db| {
            let server = installation(db).serve().await;
            let idle = server.process.resident_kib();
            send(server.address(), work).await;
            [idle, server.process.peak_resident_kib()]
        })
        .await
    }

    /// Sends to this very program, run as a server.
    async fn in_role(&self, role: &str, db: &Database, work: Work) -> Told {
        let port = Port::reserve();
        let mut command = Command::new(std::env::current_exe().unwrap());
        let _server = Process::spawn(command.args([role, &url(&self.reached(db, work)), &port.address().to_string()]));
        eventually("it to listen", async || Connection::open(port.address()).await.ok()).await;
        send(port.address(), work).await
    }

    fn reached(&self, db: &Database, work: Work) -> Database {
        if work.far { db.through(self.distance.address()) } else { db.clone() }
    }

    pub async fn on_scratch<T>(&self, run: impl AsyncFnOnce(&Database) -> T) -> T {
        let db = self.migrated().await;
        let result = run(&db).await;
        self.mysql.execute(&format!("DROP DATABASE {}; RESET BINARY LOGS AND GTIDS", db.name())).await;
        result
    }
}

/// Makes the tables, and runs the cleanup with which a server would otherwise start.
async fn prepare(db: &Database) {
    for command in ["migrate", "cleanup"] {
        installation(db).run(&[command]).await.success();
    }
}

async fn send(address: SocketAddr, work: Work) -> Told {
    let latest = parking_lot::Mutex::new(vec![String::from("evt_first"); 1000]);
    let request = move |number: usize, new_id: &str| {
        let mut latest = latest.lock();
        let roll = rand::random_range(0..100);
        let id = &mut latest[number % 1000];
        if roll >= work.duplicates || id == "evt_first" {
            new_id.clone_into(id);
        }
        let webhook = Webhook::sized(id, work.kib << 10);
        if roll < work.forged { webhook.secret("not the secret") } else { webhook }
    };
    let told = Load::on([address]).connections(work.connections).duration(RUN).requests(request).run().await;
    told.assert_only(&[200, 202, 401]);
    told
}

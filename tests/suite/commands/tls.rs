//! TLS to MySQL, against a server that takes nothing else.

use super::assert_refused;
use crate::support::{Database, Installation, PrivateMysql, Process, Webhook};

/// Two authorities, and a certificate for `localhost` from the first.
const MAKE_CERTIFICATES: &str = "set -e
    key='-newkey rsa:2048 -nodes'
    for name in ca other; do openssl req -x509 $key -subj /CN=$name -keyout $name.key -out $name.pem; done
    openssl req $key -subj /CN=localhost -keyout server.key -out server.csr
    echo subjectAltName=DNS:localhost > names
    openssl x509 -req -in server.csr -CA ca.pem -CAkey ca.key -set_serial 1 -extfile names -out server.pem";

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn the_servers_certificate_is_checked_as_the_url_says() {
    let files = Installation::empty();
    Process::spawn(files.command("sh").args(["-c", MAKE_CERTIFICATES])).wait().await.success();
    let folder = files.folder().display();
    let options = [format!("--ssl-cert={folder}/server.pem"), format!("--ssl-key={folder}/server.key")];
    let mysql = PrivateMysql::start_with(&[&options[0], &options[1]]).await;
    mysql
        .execute(
            "CREATE DATABASE hooks; CREATE USER app IDENTIFIED BY 'p@ss/word' REQUIRE SSL; GRANT ALL ON hooks.* TO app",
        )
        .await;
    let client = |host: &str, mode: &str, authority: &str| {
        let port = mysql.address().port();
        let url =
            format!("mysql://app:p%40ss%2Fword@{host}:{port}/hooks?ssl-mode={mode}&ssl-ca={folder}/{authority}.pem");
        Installation::new(&Database::sqlite()).env("HOOKPROOF_DATABASE__URL", url)
    };

    let server = client("localhost", "verify_identity", "ca").serve().await;
    assert_eq!(server.send(Webhook::event("evt_1")).await.status, 202);
    let refused = [
        ("127.0.0.1", "verify_identity", "ca", "certificate"),
        ("localhost", "verify_identity", "other", "certificate"),
        ("localhost", "disabled", "ca", "Access denied"),
    ];
    for (host, mode, authority, cause) in refused {
        assert_refused(&client(host, mode, authority).run(&["check"]).await, 4, &["database.url: ", cause]);
    }
    let absent = client("localhost", "verify_identity", "absent").run(&["check"]).await.failure();
    assert!(absent.stderr.contains("ssl-ca") || absent.stderr.contains("absent.pem"), "{absent:?}");
    assert_refused(&client("localhost", "verify_ca", "ca").run(&["check"]).await, 3, &["verify_identity"]);
}

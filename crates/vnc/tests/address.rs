use base64::{Engine, prelude::BASE64_STANDARD};
use stillframe_vnc::{Address, Error};

#[test]
fn finds_the_socket_behind_each_kind_of_address() {
    for (pasted, socket, password) in [
        ("http://box:8080/vnc_lite.html?token=abc", "ws://box:8080/websockify?token=abc", None),
        (
            " https://box/vnc.html?autoconnect=1&password=p%26s+s ",
            "wss://box/websockify",
            Some("p&s+s"),
        ),
        ("http://box/desk/vnc.html#password=secret", "ws://box/desk/websockify", Some("secret")),
        ("http://box:7900/?host=other&port=5&encrypt=1", "wss://other:5/websockify", None),
        ("http://box/a/vnc.html?path=%2Fb%2Fws%3Ftoken%3Dabc", "ws://box/b/ws?token=abc", None),
        ("http://box/sub/vnc.html?path=ws", "ws://box/sub/ws", None),
        ("http://box/sub/vnc.html?path=ws&host=other", "ws://other/ws", None),
        ("http://box/sub/vnc_lite.html", "ws://box/websockify", None),
        ("http://box/vnc.html?path=websockify?token=abc", "ws://box/websockify?token=abc", None),
        ("http://[::1]/vnc.html?port=6080", "ws://[::1]:6080/websockify", None),
        ("ws://box:4444/session/1/se/vnc", "ws://box:4444/session/1/se/vnc", None),
        ("wss://box/ws?password=secret&token=abc#x", "wss://box/ws?token=abc", Some("secret")),
    ] {
        let address = Address::parse(pasted).unwrap();
        assert_eq!(address.socket_urls(None)[0], socket, "{pasted}");
        assert_eq!(address.password.as_deref(), password, "{pasted}");
    }
}

#[test]
fn adds_a_token_that_was_given_apart() {
    let address = Address::parse("ws://box/ws").unwrap();
    assert_eq!(address.socket_urls(Some("a&b")), ["ws://box/ws?token=a%26b"]);
}

#[test]
fn an_older_novnc_takes_the_path_from_the_root() {
    let address = Address::parse("http://box/a/vnc.html?path=a/ws").unwrap();
    assert_eq!(address.socket_urls(None), ["ws://box/a/a/ws", "ws://box/a/ws"]);
}

#[test]
fn reads_the_link_that_testdriver_prints() {
    let data = r#"{"resolution":[1366,768],"url":"http://box:5800/vnc_lite.html?token=old","token":"new>?"}"#;
    let encoded = BASE64_STANDARD.encode(data).replace('+', "%2B").replace('=', "%3D");
    let link = format!("http://viewer.example/index.html?data={encoded}");
    let address = Address::parse(&link).unwrap();
    assert_eq!(address.socket_urls(None), ["ws://box:5800/websockify?token=new%3E%3F"]);
    assert_eq!(Address::parse(&link[..link.len() - 12]).err(), Some(Error::Link));
}

#[test]
fn refuses_what_is_no_address() {
    for pasted in ["", "box:5900", "vnc://box", "ws://", "http:///vnc.html"] {
        assert_eq!(Address::parse(pasted).err(), Some(Error::Address), "{pasted}");
    }
}

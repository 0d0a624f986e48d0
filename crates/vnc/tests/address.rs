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
        ("http://box/a/vnc.html?path=a%2Fws%3Ftoken%3Dabc", "ws://box/a/ws?token=abc", None),
        ("http://box/vnc.html?path=websockify?token=abc", "ws://box/websockify?token=abc", None),
        ("http://[::1]/vnc.html?port=6080", "ws://[::1]:6080/websockify", None),
        ("ws://box:4444/session/1/se/vnc", "ws://box:4444/session/1/se/vnc", None),
        ("wss://box/ws?password=secret&token=abc#x", "wss://box/ws?token=abc", Some("secret")),
    ] {
        let address = Address::parse(pasted).unwrap();
        assert_eq!(address.socket_url(None), socket, "{pasted}");
        assert_eq!(address.password.as_deref(), password, "{pasted}");
    }
}

#[test]
fn adds_a_token_that_was_given_apart() {
    let address = Address::parse("ws://box/ws").unwrap();
    assert_eq!(address.socket_url(Some("a&b")), "ws://box/ws?token=a%26b");
}

#[test]
fn refuses_what_is_no_address() {
    for pasted in ["", "box:5900", "vnc://box", "ws://", "http:///vnc.html"] {
        assert_eq!(Address::parse(pasted).err(), Some(Error::Address), "{pasted}");
    }
}

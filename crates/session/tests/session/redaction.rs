use serde_json::json;
use stillframe_session::Secrets;

fn knowing(typed: &[&str]) -> Secrets {
    let mut secrets = Secrets::default();
    typed.iter().for_each(|text| secrets.typed(text));
    secrets
}

#[test]
fn an_address_keeps_its_scheme_host_and_path() {
    let cases = [
        ("https://bob:pw@shop.test/cart?t=1#top", "https://shop.test/cart"),
        ("https://bob:pass;word@shop.test/", "https://shop.test/"),
        ("https://bob:pass#word@shop.test/a", "https://shop.test/a"),
        ("https://bob:p@ss/word@shop.test/a", "https://shop.test/a"),
        ("https://bob:pw@shop.test/?to=sam@mail.test", "https://"),
        ("https://shop.test:8080/users/@bob", "https://shop.test:8080/users/@bob"),
        ("https://shop.test/a;jsessionid=1A", "https://shop.test/a"),
        (
            "https://shop.test/reset/9f8e7d6c5b4a39281706f5e4d3c2b1a0",
            "https://shop.test/reset/[secret]",
        ),
        ("/magic/eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJib2IifQ.c2ln", "/magic/[secret]"),
        ("/callback?code=abc", "/callback"),
        ("data:text/html,<p>hello there", "data:"),
    ];
    for (address, shown) in cases {
        assert_eq!(Secrets::default().scrub_address(address), shown);
    }
}

#[test]
fn credentials_in_a_message_are_hidden() {
    let messages = [
        "GET /api/me?api_key=hush failed",
        "GET me?sig=hush&x=1 failed",
        "refused; cookie: sid=hush; other=hush",
        r#"{"headers":{"Set-Cookie":"sid=hush"}}"#,
        "Authorization: Bearer hush",
        r#"sent {"newPassword":"hush"}"#,
        "page.goto: net::ERR_FAILED at http://bob:hush;hush@shop.test/a;jsessionid=hush",
        "waiting for 'https://shop.test/?q=o'hush'",
        "navigated to data:text/html,<p>hush hush",
    ];
    for message in messages {
        let shown = Secrets::default().scrub(message);
        assert!(!shown.contains("hush") && shown.starts_with(&message[..4]), "{shown}");
    }
}

#[test]
fn names_and_plain_sentences_are_kept() {
    let texts = [
        "checkout-step2-submit-button",
        "getByTestId('order-summary-line-item-12-remove')",
        "locator('#billingAddressLine2Input')",
        "div.col-md-6 > h2.text-2xl.font-semibold",
        "getByRole('button', { name: 'Save? Really; yes' })",
        "https://shop.test/products/winter-jacket-2026/reviews",
        "the Basic settings tab",
        "internationalizationPreferencesDialog",
        "report_2026-03-14_final_v2.pdf",
        "getByTestId('downloadPDFReportBtnForQ3')",
        "ORDER_STATUS_AWAITING_PAYMENT",
        "Timeout 30000ms exceeded.",
    ];
    for text in texts {
        assert_eq!(knowing(&["ok", "hunter2"]).scrub(text), text);
    }
}

#[test]
fn at_most_one_random_token_in_a_thousand_passes_for_a_name() {
    let alphabets = [
        "0123456789abcdef",
        "0123456789abcdefghijklmnopqrstuvwxyz",
        "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567",
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789",
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for alphabet in alphabets.map(str::as_bytes) {
        let mut token = || -> String {
            (0..32).map(|_| char::from(alphabet[random.usize(..alphabet.len())])).collect()
        };
        let shown: Vec<_> = (0..2000).map(|_| Secrets::default().scrub(&token())).collect();
        let missed: Vec<_> = shown.iter().filter(|it| *it != "[secret]").collect();
        assert!(missed.len() * 1000 <= shown.len(), "{missed:?}");
    }
}

#[test]
fn typed_text_is_found_however_it_is_written() {
    let secrets = knowing(&["O'Brien", r#"pa"ss\wörd <1>"#]);
    let cases = [
        (r"getByText('O\'Brien')", "getByText('[typed 1]')"),
        ("Hello, O&#39;BRIEN", "Hello, [typed 1]"),
        (r#"got ["pa\"ss\\wörd <1>"]"#, r#"got ["[typed 2]"]"#),
        (r#"got pa\\\"ss\\\\w\\u00f6rd <1>"#, "got [typed 2]"),
        ("sent pa%22ss%5Cw%C3%B6rd+%3C1%3E", "sent [typed 2]"),
        ("sent pa%2522ss%255Cw%25C3%25B6rd%2520%253C1%253E", "sent [typed 2]"),
        ("pa&quot;ss\\wörd\n   &lt;1&gt;", "[typed 2]"),
    ];
    for (text, shown) in cases {
        assert_eq!(secrets.scrub(text), shown);
    }
}

#[test]
fn a_part_of_a_long_text_and_text_typed_key_by_key_are_found() {
    let mut secrets = knowing(&["Dear Sam, the code for the front door is 4711."]);
    assert_eq!(secrets.scrub("'the code for the front do…'"), "'[typed 1]…'");
    for key in ["Tab", "Digit9", "0", "Numpad2", "1", "Enter"] {
        secrets.playwright_call("keyboardPress", &json!({ "key": key }));
    }
    assert_eq!(secrets.scrub("PIN 9021 is wrong"), "PIN [typed 2] is wrong");
}

#[test]
fn only_keys_that_type_nothing_are_named() {
    let label = |chord| Secrets::default().pressed_chord(chord);
    for chord in ["Enter", "Control+a", "Meta+Shift+P", "Shift+Tab", "Control++"] {
        assert_eq!(label(chord).as_deref(), Some(chord));
    }
    for chord in ["z", "Shift+Z", "KeyZ", "Numpad7", "Control+Alt+q", "Quote", "+", "é"] {
        assert_eq!(label(chord), None, "{chord}");
    }
}

#[test]
fn cutting_a_long_text_short_shows_no_part_of_a_secret() {
    let secrets = knowing(&["hunter2"]);
    for length in 490..505 {
        let shown = secrets.scrub(&format!("{} hunter2", ".".repeat(length)));
        assert!(!shown.contains('h'), "{shown}");
    }
}

//! The input is a trace's three logs, with a zero byte between them.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let names = ["trace.trace", "trace.network", "trace.stacks"].into_iter();
    let mut files: Vec<_> = names.zip(bytes.split(|&byte| byte == 0)).collect();
    files.push(("a.jpeg", b""));
    stillframe_fuzz::open_and_save(&files);
});

use std::cmp::Ordering;

/// As people count: `shot2` comes before `shot10`, and case is passed over. A folder comes
/// before those whose names go on, so a test's first attempt is before its `-retry1`.
pub(crate) fn natural_order(a: &str, b: &str) -> Ordering {
    fn number(text: &[u8]) -> (&[u8], &[u8]) {
        let (digits, rest) = text.split_at(text.iter().take_while(|c| c.is_ascii_digit()).count());
        (&digits[digits.iter().take_while(|&&digit| digit == b'0').count()..], rest)
    }
    let (mut left, mut right) = (a.as_bytes(), b.as_bytes());
    while let (Some(x), Some(y)) = (left.first(), right.first()) {
        let order = if x.is_ascii_digit() && y.is_ascii_digit() {
            let (x, y);
            ((x, left), (y, right)) = (number(left), number(right));
            (x.len(), x).cmp(&(y.len(), y))
        } else {
            (left, right) = (&left[1..], &right[1..]);
            let rank = |letter: &u8| (*letter != b'/', letter.to_ascii_lowercase());
            rank(x).cmp(&rank(y))
        };
        if order.is_ne() {
            return order;
        }
    }
    left.len().cmp(&right.len()).then_with(|| a.cmp(b))
}

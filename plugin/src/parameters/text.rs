//! Values as people read and type them.

use std::fmt;

use super::kind::{Kind, Value};

const OFF: [&str; 4] = ["off", "false", "no", "0"];
const ON: [&str; 4] = ["on", "true", "yes", "1"];

/// Why a text is not a value.
#[derive(Clone, Debug, PartialEq)]
pub enum ValueError {
    /// It is none of the forms that the kind takes.
    Unreadable,
    /// It is this number, which is too small or too large.
    OutOfRange(f32),
    /// It could be either of these.
    Ambiguous(String, String),
}

impl fmt::Display for ValueError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unreadable => write!(f, "is not understood"),
            Self::OutOfRange(_) => write!(f, "is out of range"),
            Self::Ambiguous(one, other) => {
                write!(f, "could mean {one} or {other}; write one of those")
            }
        }
    }
}

impl std::error::Error for ValueError {}

impl Kind {
    /// A value with its unit, as [`Kind::parse`] reads it. Taps also show their time at `rate`.
    pub fn show(self, value: Value, rate: f32) -> String {
        let Some(value) = value else { return "auto".into() };
        match self {
            Self::Switch => [OFF[0], ON[0]][usize::from(value != 0.0)].into(),
            Self::Choice(names) => names[value as usize].into(),
            Self::Gain { .. } | Self::Attenuation { .. } => {
                // Adding zero turns -0 into 0.
                format!("{:.1} dB", (value * 10.0).round() / 10.0 + 0.0)
            }
            Self::Share => format!("{:.0}%", value * 100.0),
            Self::Taps { tap, .. } => {
                let ms = f64::from(value) * tap.seconds(rate) * 1e3;
                let decimals = if ms < 9.995 { 2 } else { usize::from(ms < 99.95) };
                format!("{value} ({ms:.decimals$} ms)")
            }
            Self::Step { .. } => {
                let rounded = format!("{value:.2e}").parse().unwrap_or(value);
                if rounded < 1e-3 { format!("{rounded:e}") } else { format!("{rounded}") }
            }
        }
    }

    /// What may be typed, in a few words.
    pub fn describe(self) -> String {
        let (min, max) = self.range().into_inner();
        let values = match self {
            Self::Switch => "on, off".into(),
            Self::Choice(names) => names.join(", "),
            Self::Gain { .. } | Self::Attenuation { .. } => format!("{min} to {max} dB"),
            Self::Share => "0 to 100%".into(),
            Self::Taps { tap, .. } => {
                format!("{min} to {max} {}, or a time in ms or s", tap.plural())
            }
            Self::Step { .. } => format!("{min:e} to {max}"),
        };
        if self.has_auto() { format!("auto, {values}") } else { values }
    }

    /// Reads a value in any case, with or without its unit, and with a decimal point or comma.
    pub fn parse(self, text: &str, rate: f32) -> Result<Value, ValueError> {
        let text = text.trim().to_lowercase().replace('\u{2212}', "-");
        let index = |found: Option<usize>| found.map(|i| i as f32).ok_or(ValueError::Unreadable);
        let value = match self {
            _ if self.has_auto() && text == "auto" => return Ok(None),
            Self::Switch => index([OFF, ON].iter().position(|words| words.contains(&&*text)))?,
            Self::Choice(names) => {
                let british = text.replace("ized", "ised");
                index(names.iter().position(|&name| name == british))?
            }
            _ => self.quantity(&text, rate)? as f32,
        };
        if self.range().contains(&value) {
            Ok(Some(value))
        } else {
            Err(ValueError::OutOfRange(value))
        }
    }

    fn quantity(self, text: &str, rate: f32) -> Result<f64, ValueError> {
        let text = text.split_once('(').map_or(text, |(value, _time)| value).trim_end();
        let digits = text.trim_end_matches(|c: char| c.is_alphabetic() || c == '%');
        let (unit, digits) = (&text[digits.len()..], digits.trim_end());
        let number: f64 = digits.replace(',', ".").parse().map_err(|_| ValueError::Unreadable)?;

        match (self, unit) {
            (Self::Gain { .. }, "" | "db") | (Self::Step { .. }, "") => Ok(number),
            (Self::Attenuation { .. }, "" | "db") => Ok(number.abs()),
            (Self::Share, "") if number > 0.0 && number <= 1.0 => Err(ValueError::Ambiguous(
                format!("{}%", (number * 100.0) as f32),
                format!("{number}%"),
            )),
            (Self::Share, "" | "%") => Ok(number / 100.0),
            (Self::Taps { .. }, "" | "tap" | "taps") => count(digits),
            (Self::Taps { tap, .. }, _) if tap.plural().starts_with(unit) && unit.len() > 3 => {
                count(digits)
            }
            (Self::Taps { tap, .. }, "s" | "sec") => Ok((number / tap.seconds(rate)).round()),
            (Self::Taps { .. }, "ms") if is_grouped(digits, ',') => Err(ValueError::Ambiguous(
                format!("{}ms", digits.replace(',', "")),
                format!("{number}ms"),
            )),
            (Self::Taps { tap, .. }, "ms") => Ok((number / 1e3 / tap.seconds(rate)).round()),
            _ => Err(ValueError::Unreadable),
        }
    }
}

impl super::Tap {
    fn plural(self) -> &'static str {
        match self {
            Self::Sample => "samples",
            Self::Frame => "frames",
        }
    }
}

/// A whole number. As it has no fraction, "1,024" and "1.024" can only be a thousand and more.
fn count(digits: &str) -> Result<f64, ValueError> {
    let grouped = is_grouped(digits, ',') || is_grouped(digits, '.');
    let number = if grouped { digits.replace([',', '.'], "") } else { digits.replace(',', ".") };
    number.parse().ok().filter(|n: &f64| n.fract() == 0.0).ok_or(ValueError::Unreadable)
}

/// Whether `mark` stands where a thousands separator would.
fn is_grouped(digits: &str, mark: char) -> bool {
    let split = digits.split_once(mark);
    split.is_some_and(|(high, low)| {
        (1..=3).contains(&high.len()) && !high.starts_with('0') && low.len() == 3
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::parameters::{PARAMETERS, Parameter};

    fn parse(id: &str, text: &str) -> Result<Value, ValueError> {
        Parameter::find(id).unwrap().kind.parse(text, 48_000.0)
    }

    #[test]
    fn values_are_read_as_people_type_them() {
        let cases: [(&str, &[&str], Value); 10] = [
            (
                "filter.length",
                &["960", "20ms", " 20 MS ", "0,02 s", "960 samples", "960 taps"],
                Some(960.0),
            ),
            ("filter.length", &["1,024", "1.024", "1024.0"], Some(1024.0)),
            ("filter.length", &["auto", "Auto"], None),
            ("noise.length", &["1.5s", "1500 ms", "300 frames"], Some(300.0)),
            ("noise.reduction", &["12", "12dB", "-12 dB", "\u{2212}12,0 db", "+12"], Some(12.0)),
            ("output", &["-6", "\u{2212}6 dB"], Some(-6.0)),
            ("filter.step", &["0.005", "0,005", "5e-3", "5E-3", ".005"], Some(0.005)),
            ("mix", &["50", "50%", "50 %"], Some(0.5)),
            ("bypass", &["on", "TRUE", "yes", "1"], Some(1.0)),
            ("filter.rule", &["normalised", "Normalized"], Some(0.0)),
        ];
        for (id, texts, value) in cases {
            texts.iter().for_each(|text| assert_eq!(parse(id, text), Ok(value), "{id}={text}"));
        }
    }

    #[test]
    fn a_doubtful_value_is_refused_with_its_reason() {
        assert_eq!(parse("mix", "0.5"), Err(ValueError::Ambiguous("50%".into(), "0.5%".into())));
        assert!(matches!(parse("noise.length", "1,500ms"), Err(ValueError::Ambiguous(..))));
        assert_eq!(parse("filter.length", "2s"), Err(ValueError::OutOfRange(96_000.0)));
        assert_eq!(parse("filter.length", "0"), Err(ValueError::OutOfRange(0.0)));
        for text in ["", "nan", "inf", "12 Hz", "1.5", "1 2", "ms", "3 frames"] {
            assert_eq!(parse("filter.length", text), Err(ValueError::Unreadable), "{text}");
        }
        assert_eq!(parse("filter.delay", "auto"), Err(ValueError::Unreadable));
    }

    #[test]
    fn what_is_shown_reads_back_as_what_is_shown() {
        let mut random = fastrand::Rng::with_seed(1);
        for Parameter { id, kind, .. } in &PARAMETERS {
            let (low, high) = kind.positions().into_inner();
            for position in (0..500).map(|_| low + random.f32() * (high - low)).chain([low, high]) {
                let text = kind.show(kind.value(position), 44_100.0);
                let value =
                    kind.parse(&text, 44_100.0).unwrap_or_else(|e| panic!("{id}={text} {e}"));
                assert_eq!(kind.show(value, 44_100.0), text, "{id}");
                assert_eq!(kind.value(kind.position(value)), value, "{id}={text}");
            }
        }
    }

    #[test]
    fn no_text_gives_a_value_out_of_range() {
        let pieces =
            ["1", "0", "9", ",", ".", "-", "e", " ", "ms", "s", "%", "dB", "(", "é", "İ", "nan"];
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..2_000 {
            let text: String = (0..random.usize(..6)).map(|_| pieces[random.usize(..16)]).collect();
            for Parameter { id, kind, .. } in &PARAMETERS {
                if let Ok(Some(value)) = kind.parse(&text, 48_000.0) {
                    assert!(kind.range().contains(&value), "{id}={text}");
                }
            }
        }
    }
}

//! Results as Markdown tables, which read well in a terminal too.

use std::fmt;

use super::plot::Figure;

/// How far Monte Carlo may lie from a formula for small steps.
pub const TOLERANCE: f64 = 0.1;

#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    Agrees,
    Differs,
    Passes,
    Fails,
}

pub struct Section {
    title: &'static str,
    /// How the experiment was set up.
    setup: String,
    rows: Vec<([String; 3], Verdict)>,
    pub figure: Option<Figure>,
}

impl Section {
    pub fn new(title: &'static str, setup: impl Into<String>) -> Self {
        Self { title, setup: setup.into(), rows: vec![], figure: None }
    }

    /// Something that a paper or a textbook says. It is reported either way.
    pub fn claim(&mut self, what: &str, said: impl ToString, found: impl ToString, agrees: bool) {
        let verdict = if agrees { Verdict::Agrees } else { Verdict::Differs };
        self.rows.push(([what.into(), said.to_string(), found.to_string()], verdict));
    }

    /// Something that Sordino relies on. The command fails unless it holds.
    pub fn check(&mut self, what: &str, said: impl ToString, found: impl ToString, holds: bool) {
        let verdict = if holds { Verdict::Passes } else { Verdict::Fails };
        self.rows.push(([what.into(), said.to_string(), found.to_string()], verdict));
    }

    /// A [`Section::claim`] of a number.
    pub fn claim_near(&mut self, what: &str, said: f64, found: f64) {
        self.claim(what, figure(said), beside(found, said), is_near(found, said));
    }

    /// A [`Section::check`] of a number.
    pub fn check_near(&mut self, what: &str, said: f64, found: f64) {
        self.check(what, figure(said), beside(found, said), is_near(found, said));
    }

    pub fn failures(&self) -> usize {
        self.rows.iter().filter(|(_, verdict)| *verdict == Verdict::Fails).count()
    }
}

fn is_near(found: f64, said: f64) -> bool {
    (found / said - 1.0).abs() <= TOLERANCE
}

fn beside(found: f64, said: f64) -> String {
    format!("{} ({:+.1}%)", figure(found), 100.0 * (found / said - 1.0))
}

/// To three significant digits.
pub fn figure(x: f64) -> String {
    format!("{x:.*}", (2.0 - x.abs().log10().floor()).clamp(0.0, 9.0) as usize)
}

/// With commas between.
pub fn list<T>(items: impl IntoIterator<Item = T>, show: impl Fn(T) -> String) -> String {
    items.into_iter().map(show).collect::<Vec<_>>().join(", ")
}

impl fmt::Display for Section {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "### {}\n\n{}\n", self.title, self.setup)?;
        let mut lines = vec![["", "Printed or predicted", "Measured", "Verdict"]];
        lines.extend(self.rows.iter().map(|([what, said, found], verdict)| {
            let word = ["agrees", "differs", "passes", "FAILS"][*verdict as usize];
            [what.as_str(), said, found, word]
        }));
        let width = |i: usize| lines.iter().map(|line| line[i].chars().count()).fold(0, usize::max);
        let rules = [0, 1, 2, 3].map(|i| "-".repeat(width(i)));
        lines.insert(1, rules.each_ref().map(String::as_str));
        for line in lines {
            for (cell, rule) in line.iter().zip(&rules) {
                write!(f, "| {cell:0$} ", rule.len())?;
            }
            writeln!(f, "|")?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_check_that_misses_is_a_failure() {
        let mut section = Section::new("Title", "Setup.");
        section.claim_near("claim", 2.0, 1.0);
        section.check_near("near", 2.0, 2.1);
        assert_eq!(section.failures(), 0);
        section.check_near("far", 2.0, 2.3);
        section.check_near("lost", 2.0, f64::NAN);
        assert_eq!(section.failures(), 2);
        let text = section.to_string();
        assert!(text.contains("1.00 (-50.0%) | differs") && text.contains("2.30 (+15.0%) | FAILS"));
    }
}

//! The ways to write the ends of a span of time.

use chrono::{DateTime, Datelike, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta};
use hookproof_domain::{clock::Timestamp, history::Period};

use super::{BadFilter, Form, FromParams, Parameter, Params};

const SINCE: Parameter = Parameter::new(
    "since",
    Form::Time,
    "From this time on: an age such as 15m or 7d, a date, or RFC 3339; UTC unless it names a zone",
);
const UNTIL: Parameter =
    Parameter::new("until", Form::Time, "Before this time; a date stands for the start of its day");

const ACCEPTED: &str =
    "an age such as 15m, 2h or 7d, a date such as 2027-01-31, or a time such as 2027-01-31T09:30:00Z";

impl FromParams for Period {
    fn take(params: &mut Params) -> Result<Self, BadFilter> {
        let now = params.now();
        let since = params.one(SINCE, ACCEPTED, |text| moment(text, now))?;
        let until = params.one(UNTIL, ACCEPTED, |text| moment(text, now))?;
        if since.zip(until).is_some_and(|(since, until)| since >= until) {
            let problem = "it must be later than `since`; a date stands for the start of its day, in UTC";
            return Err(BadFilter::new(UNTIL.name, problem));
        }
        Ok(Self { since, until })
    }
}

/// A time without a zone is UTC, like every time that hookproof shows.
fn moment(text: &str, now: Timestamp) -> Option<Timestamp> {
    if let Ok(age) = humantime::parse_duration(text) {
        let then = TimeDelta::from_std(age).ok().and_then(|age| now.checked_sub_signed(age));
        return Some(then.unwrap_or_default().max(DateTime::UNIX_EPOCH));
    }
    let naive = |format| NaiveDateTime::parse_from_str(&text.replacen(' ', "T", 1), format).ok();
    let moment = (DateTime::parse_from_rfc3339(text).ok().map(|zoned| zoned.naive_utc()))
        .or_else(|| ["%FT%T%.f", "%FT%R"].into_iter().find_map(naive))
        .or_else(|| text.parse::<NaiveDate>().ok().map(|date| date.and_time(NaiveTime::MIN)))?;
    // A year of two digits is a slip, and would select everything or nothing.
    (1000..=9999).contains(&moment.year()).then(|| moment.and_utc().max(DateTime::UNIX_EPOCH))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(text: &str) -> Timestamp {
        text.parse().unwrap()
    }

    #[test]
    fn ages_dates_and_times_are_read() {
        let now = at("2027-01-31T12:00:00Z");
        for (text, expected) in [
            ("15m", "2027-01-31T11:45:00Z"),
            ("7d", "2027-01-24T12:00:00Z"),
            ("1h30m", "2027-01-31T10:30:00Z"),
            ("99999999y", "1970-01-01T00:00:00Z"),
            ("2027-01-02", "2027-01-02T00:00:00Z"),
            ("2027-01-02T09:30", "2027-01-02T09:30:00Z"),
            ("2027-01-02 09:30:15.5", "2027-01-02T09:30:15.5Z"),
            ("2027-01-02T09:30:00+09:00", "2027-01-02T00:30:00Z"),
        ] {
            assert_eq!(moment(text, now), Some(at(expected)), "{text}");
        }
        for text in ["15", "yesterday", "2027-13-01", "27-01-02", "-5m", "+10000-01-01"] {
            assert_eq!(moment(text, now), None, "{text}");
        }
    }

    #[test]
    fn a_period_that_ends_before_it_starts_is_refused() {
        let error = Params::parse::<Period>([("since", "1h"), ("until", "2h")], at("2027-01-31T12:00:00Z"));
        assert_eq!(error.unwrap_err().name, "until");
    }
}

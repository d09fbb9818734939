//! What a thread has cost over all its sessions. An agent reports only the running total of one.

use serde::{Deserialize, Serialize};

use super::Cost;

/// An agent that invents currencies without end gets no more than this.
const MAX_CURRENCIES: usize = 8;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Spending {
    /// One for each currency.
    totals: Vec<Cost>,
    /// The session's own total, as far as it is in ours.
    counted: Option<Cost>,
}

impl Spending {
    pub fn totals(&self) -> &[Cost] {
        &self.totals
    }

    /// A session whose total begins at `cost`, which was counted before or is another thread's.
    pub fn count_from(&mut self, cost: Option<Cost>) {
        self.counted = cost;
    }

    /// For a thread that goes on from a copy of this one's session.
    pub fn for_fork(&self) -> Self {
        Self { totals: Vec::new(), counted: self.counted.clone() }
    }

    pub fn count(&mut self, reported: &Cost) {
        let earlier = self.counted.replace(reported.clone()).filter(|it| it.currency == reported.currency);
        // A total that falls has started over.
        let more = reported.amount - earlier.map(|it| it.amount).filter(|it| *it <= reported.amount).unwrap_or(0.0);
        let has_room = self.totals.len() < MAX_CURRENCIES;
        match self.totals.iter_mut().find(|total| total.currency == reported.currency) {
            // JSON has no infinity.
            Some(total) => total.amount = (total.amount + more).min(f64::MAX),
            None if more > 0.0 && has_room => self.totals.push(Cost { amount: more, ..reported.clone() }),
            None => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cost(amount: f64, currency: &str) -> Cost {
        Cost { amount, currency: currency.into() }
    }

    #[test]
    fn running_totals_add_up_over_sessions_and_currencies() {
        let mut spending = Spending::default();
        [1.0, 3.0, 3.0, 0.5].iter().for_each(|amount| spending.count(&cost(*amount, "USD")));
        spending.count_from(None);
        spending.count(&cost(2.0, "USD"));
        spending.count(&cost(7.0, "credits"));
        assert_eq!(spending.totals(), [cost(5.5, "USD"), cost(7.0, "credits")]);
    }

    #[test]
    fn a_fork_pays_only_for_what_it_adds() {
        let mut spending = Spending::default();
        spending.count(&cost(3.0, "USD"));
        let mut fork = spending.for_fork();
        fork.count(&cost(4.0, "USD"));
        assert_eq!(fork.totals(), [cost(1.0, "USD")]);
    }
}

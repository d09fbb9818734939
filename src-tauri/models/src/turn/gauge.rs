//! How full the context is. Sizes are the provider's tokens; estimates are our rough count of them.

/// The rest is left for the reply.
const FULL: f64 = 0.85;
/// Well below full, because every trim also empties the provider's cache.
const AFTER_TRIM: f64 = 0.6;

pub(super) struct Gauge {
    /// The size that the provider named when a request did not fit.
    pub learned_size: Option<u64>,
    tokens_per_estimate: f64,
}

/// In estimated tokens of history.
pub(super) struct Room {
    pub limit: u64,
    pub target: u64,
}

impl Default for Gauge {
    fn default() -> Self {
        Self { learned_size: None, tokens_per_estimate: 1.0 }
    }
}

impl Gauge {
    pub fn calibrate(&mut self, estimate: u64, tokens: u64) {
        // Bounded, since some servers count only what they had not cached.
        self.tokens_per_estimate = (tokens as f64 / estimate.max(1) as f64).clamp(0.75, 3.0);
    }

    /// Whether a server that `counted` so many tokens of a request has cut it. `size` is its context's, where it tells.
    pub fn looks_cut(&self, estimate: u64, counted: u64, size: Option<u64>) -> bool {
        let expected = (estimate as f64 * self.tokens_per_estimate) as u64;
        match size {
            Some(size) => counted >= size || (expected > size && counted < expected * 2 / 3),
            // No context is so small that a cut leaves less.
            None => (1000..estimate / 2).contains(&counted),
        }
    }

    /// What a context of `size` leaves for the history, after `overhead` for instructions and tools.
    pub fn room(&self, size: u64, overhead: u64) -> Room {
        let room = (size as f64 / self.tokens_per_estimate - overhead as f64).max(0.0);
        Room { limit: (room * FULL) as u64, target: (room * AFTER_TRIM) as u64 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_server_that_always_counts_less_is_not_taken_to_cut() {
        let mut gauge = Gauge::default();
        assert!(gauge.looks_cut(1750, 770, Some(1536)) && gauge.looks_cut(1400, 1536, Some(1536)));
        // As llama.cpp does with a template that leaves the tools out.
        gauge.calibrate(1150, 628);
        assert!(!gauge.looks_cut(1750, 1137, Some(1536)));
    }
}

//! A plan's limit, which ACP has no field for. An extension puts it beside the usage.

use serde_json::Value;

use crate::model::{Lenient, LimitStatus, PlanLimit};

pub(super) fn read_limit(usage: &Value) -> Option<PlanLimit> {
    let limit = usage["_meta"].get("_claude/rateLimit")?;
    let status = match limit.str_at("status")? {
        "allowed" => LimitStatus::Within,
        "allowed_warning" => LimitStatus::Near,
        // Paid extra usage lets the work go on.
        "rejected" if limit.str_at("overageStatus").is_some_and(|extra| extra.starts_with("allowed")) => {
            LimitStatus::Near
        }
        "rejected" => LimitStatus::Reached,
        _ => return None,
    };
    let name = match limit.str_at("rateLimitType").unwrap_or_default() {
        "five_hour" => "5-hour limit",
        "seven_day_opus" => "weekly Opus limit",
        "seven_day_sonnet" => "weekly Sonnet limit",
        "overage" => "limit of extra usage",
        weekly if weekly.starts_with("seven_day") => "weekly limit",
        _ => "usage limit",
    };
    Some(PlanLimit {
        status,
        name: name.into(),
        used: limit.parse_at::<f64>("utilization").map(|part| (part * 100.0).round().clamp(0.0, 100.0) as u8),
        resets_at: limit.parse_at::<u32>("resetsAt").map(|seconds| i64::from(seconds) * 1000),
    })
}

//! Permits and questions for the tests of other layers, got the only ways that there are.

use std::collections::BTreeMap;

use super::{Action, Ask, Doer, Grants, Permit, Policy, Protected, Request, Rules, Ruling, Stance, decide};
use crate::config::WritePolicy;
use crate::model::{Approve, OptionKind};

pub(crate) fn ask_about(action: Action) -> Ask {
    ask(Request::of(Doer::Tiller, action))
}

pub(crate) fn permit_for(request: Request) -> Permit {
    ask(request).answer(OptionKind::AllowOnce).unwrap()
}

fn ask(request: Request) -> Ask {
    let choices = BTreeMap::new();
    let policy = Policy {
        confinement: Default::default(),
        rules: &Rules::default(),
        grants: &Grants::default(),
        protected: &Protected::default(),
        stance: Stance {
            write_policy: WritePolicy::Approve,
            profile: None,
            options: &[],
            choices: &choices,
            allows_all_edits: false,
        },
        approve: Approve::Nothing,
    };
    let Ruling::Ask(ask) = decide(request, policy) else { panic!("the user is not asked about this") };
    ask
}

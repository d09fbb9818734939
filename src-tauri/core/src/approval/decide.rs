//! The one order of decision. `docs/review.md` gives it as a list, with the same numbers.

use tiller_rules::Usage;

use super::action::{Action, Doer, Place, Request};
use super::confinement::Confinement;
use super::grants::{Granted, Grants};
use super::protected::Protected;
use super::rules::Rules;
use super::stance::Stance;
use crate::model::{Approve, EntryId, FolderAccess, OptionKind};

#[derive(Clone, Copy)]
pub(crate) struct Policy<'a> {
    pub rules: &'a Rules,
    pub grants: &'a Grants,
    pub protected: &'a Protected,
    pub stance: Stance<'a>,
    pub approve: Approve,
    pub confinement: Confinement<'a>,
}

#[derive(Debug)]
pub(crate) enum Ruling {
    Permit(Permit),
    Ask(Ask),
    /// The pattern of the rule that denies it.
    Deny(String),
    /// A sentence on why the sandbox does not let it be done.
    Refuse(String),
}

/// Leave for exactly one request. Only [`decide`] and [`Ask::answer`] make one, and using it uses it up.
#[derive(Debug)]
pub(crate) struct Permit {
    request: Request,
    grounds: Vec<Ground>,
}

/// A request that only the user can allow.
#[derive(Debug)]
pub(crate) struct Ask {
    request: Request,
    concerns: Vec<Concern>,
}

#[derive(Debug, PartialEq)]
enum Ground {
    Granted(Granted),
    OpenToReading,
    EditsGoThrough,
    Rule(String),
    ApproveFlag,
    Sandbox,
    User,
}

#[derive(Debug, PartialEq)]
enum Concern {
    Outside,
    Protected(String),
    /// A deny rule may cover it.
    MayBeDenied(String),
    /// An allow rule fell short.
    NotAllowed(String),
}

enum Finding {
    Allow(Vec<Ground>),
    Ask(Vec<Concern>),
    Deny(String),
    Refuse(String),
}

/// The strictest finding for any of the request's actions holds for all of it.
pub(crate) fn decide(request: Request, policy: Policy) -> Ruling {
    let mut grounds = Vec::new();
    let mut concerns = Vec::new();
    let mut must_ask = request.actions.is_empty();
    for action in &request.actions {
        match judge(action, request.doer, policy) {
            Finding::Deny(pattern) => return Ruling::Deny(pattern),
            Finding::Refuse(why) => return Ruling::Refuse(why),
            Finding::Allow(more) => grounds.extend(more),
            Finding::Ask(more) => {
                must_ask = true;
                concerns.extend(more);
            }
        }
    }
    if must_ask { Ruling::Ask(Ask { request, concerns }) } else { Ruling::Permit(Permit { request, grounds }) }
}

fn judge(action: &Action, doer: Doer, policy: Policy) -> Finding {
    let Policy { rules, grants, protected, stance, approve, confinement } = policy;
    let allow = |ground| Finding::Allow(vec![ground]);
    // 1
    if let Some(pattern) = rules.denying(action) {
        return Finding::Deny(pattern.into());
    }
    if let Some(why) = confinement.refusal(action, doer) {
        return Finding::Refuse(why);
    }
    // 2
    if let Some(granted) = grants.covering(action).filter(|_| doer != Doer::Agent) {
        return allow(Ground::Granted(granted));
    }
    if confinement.covers(action) {
        // A file that a rule denies is hidden or read-only in there. A command that is not all known may still be denied.
        let is_partial = matches!(action, Action::Run(run) if run.is_partial);
        let doubt = rules.may_deny(action).filter(|_| is_partial);
        return doubt.map_or_else(|| allow(Ground::Sandbox), |why| Finding::Ask(vec![Concern::MayBeDenied(why)]));
    }
    // 3 and 4
    let protection = protection(action, protected);
    let outside = is_off_limits(action, grants).then_some(Concern::Outside);
    let concerns: Vec<_> = outside.into_iter().chain(rules.may_deny(action).map(Concern::MayBeDenied)).collect();
    if !concerns.is_empty() {
        return Finding::Ask(concerns.into_iter().chain(protection).collect());
    }
    // 5
    if let Some(protection) = protection {
        let is_outside = matches!(action, Action::Write { place, .. } if place.in_project().is_none());
        return if approve == Approve::All && !is_outside {
            allow(Ground::ApproveFlag)
        } else {
            Finding::Ask(vec![protection])
        };
    }
    // 6
    match action {
        Action::Read(_) if doer != Doer::Agent => return allow(Ground::OpenToReading),
        Action::Write { .. } if stance.lets_edits_through(doer) => return allow(Ground::EditsGoThrough),
        _ => {}
    }
    // 7
    let shortfall = match rules.allowing(action) {
        Ok(patterns) => return Finding::Allow(patterns.into_iter().map(|each| Ground::Rule(each.into())).collect()),
        Err(shortfall) => shortfall,
    };
    // 8
    match (approve, action) {
        (_, Action::Inform) => Finding::Ask(Vec::new()),
        (Approve::All, _) | (Approve::Edits, Action::Write { .. }) => allow(Ground::ApproveFlag),
        // 9
        _ => Finding::Ask(shortfall.map(Concern::NotAllowed).into_iter().collect()),
    }
}

fn is_off_limits(action: &Action, grants: &Grants) -> bool {
    let (place, wanted) = match action {
        Action::Read(place) => (place, FolderAccess::Read),
        Action::Write { place, .. } => (place, FolderAccess::Write),
        Action::Run(_) | Action::UseTool(_) | Action::Inform => return false,
    };
    match place {
        Place::Here(target) => target.outside && !grants.opens(target, wanted),
        Place::Unfollowable => true,
        Place::Unnamed => false,
    }
}

fn protection(action: &Action, protected: &Protected) -> Option<Concern> {
    let written = if let Action::Write { place, .. } = action { place.target() } else { None };
    let named = action.named().iter().filter(|named| named.usage != Usage::Read).map(|named| &named.target);
    written.into_iter().chain(named).find_map(|target| protected.reason(target)).map(Concern::Protected)
}

impl Permit {
    pub fn actions(&self) -> &[Action] {
        &self.request.actions
    }

    /// Whether Tiller may do `action` with it.
    pub fn spend_on(self, action: &Action) -> bool {
        self.request.doer != Doer::Agent && self.request.actions.contains(action)
    }

    /// The user was shown this very request, and allowed it.
    pub fn is_from_user(&self) -> bool {
        self.grounds == [Ground::User]
    }

    pub fn is_from_flag(&self) -> bool {
        self.grounds.contains(&Ground::ApproveFlag)
    }

    pub fn is_from_sandbox(&self) -> bool {
        self.grounds.contains(&Ground::Sandbox)
    }

    pub fn lets_edits_through(&self) -> bool {
        self.grounds.contains(&Ground::EditsGoThrough)
    }

    /// The patterns of the allow rules that it rests on.
    pub fn rules(&self) -> Vec<&str> {
        let mut patterns = Vec::new();
        for ground in &self.grounds {
            if let Ground::Rule(pattern) = ground
                && !patterns.contains(&pattern.as_str())
            {
                patterns.push(pattern.as_str());
            }
        }
        patterns
    }

    /// The earlier permission that it rests on.
    pub fn grant(&self) -> Option<Granted> {
        self.grounds.iter().find_map(|ground| if let Ground::Granted(granted) = ground { Some(*granted) } else { None })
    }

    /// The card of that permission, if it still stands for nothing else.
    pub fn granting_card(&self) -> Option<EntryId> {
        self.grant().and_then(|granted| granted.card)
    }

    /// For the text that the user wrote in place of the agent's. No other permit can be altered.
    pub fn altered(mut self, altered: &str) -> Self {
        if let [Ground::User] = self.grounds[..] {
            for action in &mut self.request.actions {
                if let Action::Write { text: Some(text), .. } = action {
                    *text = altered.into();
                }
            }
        }
        self
    }

    /// For a request whose agent offers no way to allow it just once.
    pub fn into_ask(self) -> Ask {
        Ask { request: self.request, concerns: Vec::new() }
    }
}

impl Ask {
    pub fn request(&self) -> &Request {
        &self.request
    }

    pub fn is_outside(&self) -> bool {
        self.concerns.contains(&Concern::Outside)
    }

    /// Why a path that it touches always asks.
    pub fn protection(&self) -> Option<&str> {
        self.concerns.iter().find_map(|each| if let Concern::Protected(why) = each { Some(why.as_str()) } else { None })
    }

    /// Why the user's rules did not settle it.
    pub fn shortfall(&self) -> Option<&str> {
        self.concerns.iter().find_map(|each| match each {
            Concern::MayBeDenied(why) | Concern::NotAllowed(why) => Some(why.as_str()),
            Concern::Outside | Concern::Protected(_) => None,
        })
    }

    /// Whether a new allow rule could answer it.
    pub fn yields_to_a_rule(&self) -> bool {
        self.concerns.iter().all(|each| matches!(each, Concern::NotAllowed(_)))
    }

    /// The user has picked an option of this kind.
    pub fn answer(self, kind: OptionKind) -> Option<Permit> {
        kind.allows().then(|| Permit { request: self.request, grounds: vec![Ground::User] })
    }
}

//! Each turn's checkpoints, what the user made of its changes, and the rules.

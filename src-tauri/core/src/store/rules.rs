use rusqlite::Connection;

use super::column::json_column;
use crate::Result;
use crate::model::{Rule, StoredRule};

pub(crate) struct RuleTable<'a>(pub(super) &'a Connection);

impl RuleTable<'_> {
    /// Oldest first.
    pub fn list(&self) -> Result<Vec<StoredRule>> {
        let mut query = self.0.prepare_cached("SELECT project, rule FROM rules ORDER BY rowid")?;
        let rules = query.query_map([], |row| {
            let StoredRule { rule, is_confirmed } = json_column(row, "rule")?;
            Ok(StoredRule { rule: Rule { project: row.get(0)?, ..rule }, is_confirmed })
        });
        Ok(rules?.collect::<Result<_, _>>()?)
    }

    pub fn add(&self, mut rule: Rule) -> Result<()> {
        self.remove(&rule)?;
        // In a column of its own, the project follows when its folder moves.
        let project = rule.project.take();
        let json = serde_json::to_string(&StoredRule { rule, is_confirmed: true })?;
        Ok(self.0.execute("INSERT INTO rules VALUES (?1, ?2)", (project, json)).map(drop)?)
    }

    pub fn remove(&self, rule: &Rule) -> Result<()> {
        let sql = "DELETE FROM rules WHERE project IS ?1 AND rule ->> 'effect' = ?2 ->> 'effect'
                   AND rule ->> 'kind' = ?2 ->> 'kind' AND rule ->> 'pattern' = ?2 ->> 'pattern'";
        Ok(self.0.execute(sql, (&rule.project, serde_json::to_string(rule)?)).map(drop)?)
    }
}

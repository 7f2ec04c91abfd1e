//! The counter's programs: a line of listing for each call, written from the settings.

use crate::scenario::{CachedTotal, CounterSettings, Task, TotalBy};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Target {
    /// How many shards increments choose from.
    Count,
    /// How many there have ever been, and so how many a total must read. It is in the count's group.
    Most,
    /// The shard that this attempt picked. A get of it makes the pick.
    Picked,
    Shard(u32),
    /// The entity that says that this increment has been applied.
    Receipt,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Op {
    /// A hit skips to after `CacheCount`.
    CachedCount,
    CacheCount {
        overwrite: bool,
    },
    Begin {
        cross_group: bool,
    },
    /// A receipt that exists skips to after the commit.
    Get(Target),
    /// Writes what was last got, plus this.
    Put(Target, i32),
    /// Writes the new count, and raises `Most` to it.
    PutCount,
    Delete(Target),
    /// A conflict goes back to `Begin` while attempts are left.
    Commit,
    /// These two stay on their line until every shard is summed.
    GetEach,
    QueryEachGroup,
    Query,
    /// A hit ends a reader, and a miss ends an increment.
    GetTotal,
    AddTotal,
    SetTotal,
    /// A refusal goes back to `GetTotal` while attempts are left.
    CasTotal {
        attempts: u32,
    },
    IncrTotal,
}

impl Op {
    /// Every other call goes to the Datastore.
    pub(crate) fn goes_to_cache(self) -> bool {
        matches!(
            self,
            Op::CachedCount
                | Op::CacheCount { .. }
                | Op::GetTotal
                | Op::AddTotal
                | Op::SetTotal
                | Op::CasTotal { .. }
                | Op::IncrTotal
        )
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Program {
    pub task: Task,
    pub lines: Vec<(String, Option<Op>)>,
    pub attempts: u32,
    pub caller_retries: u32,
    indent: usize,
}

impl Program {
    /// Without `reads_count`, a client knows the number of shards without asking.
    pub(super) fn new(settings: &CounterSettings, task: Task, reads_count: bool) -> Program {
        let caller_retries = if task.is_increment() { settings.caller_retries } else { 0 };
        let mut program =
            Program { task, lines: Vec::new(), attempts: settings.attempts, caller_retries, indent: 0 };
        match task {
            Task::Increment => program.increment(settings, Target::Picked, reads_count),
            Task::AddToFirst => program.increment(settings, Target::Shard(0), false),
            Task::AddToSecond => program.increment(settings, Target::Shard(1), false),
            Task::Total => program.total(settings, reads_count),
            Task::Move => program.transaction(true, |program| {
                program.add(Target::Shard(0), -1);
                program.add(Target::Shard(1), 1);
            }),
            Task::LookInside | Task::LookAfter => program.look(task == Task::LookInside),
            Task::Reshard => {
                program.transaction(false, |program| {
                    program.call("most = get(most)", Op::Get(Target::Most));
                    program.call("put(count, n); raise most", Op::PutCount);
                });
                program.call("cache.set(count, n)", Op::CacheCount { overwrite: true });
            }
        }
        program
    }

    pub(crate) fn listing(&self) -> String {
        self.lines.iter().map(|line| line.0.as_str()).collect::<Vec<_>>().join("\n")
    }

    fn line(&mut self, text: &str, op: Option<Op>) {
        self.lines.push(("  ".repeat(self.indent) + text, op));
    }

    fn call(&mut self, text: &str, op: Op) {
        self.line(text, Some(op));
    }

    fn block(&mut self, head: &str, body: impl FnOnce(&mut Program)) {
        self.line(&format!("{head} {{"), None);
        self.indent += 1;
        body(self);
        self.indent -= 1;
        self.line("}", None);
    }

    fn transaction(&mut self, cross_group: bool, body: impl FnOnce(&mut Program)) {
        self.block(&format!("attempts {}", self.attempts), |program| {
            program
                .call(if cross_group { "begin(cross_group)" } else { "begin()" }, Op::Begin { cross_group });
            body(program);
            program.call("commit()", Op::Commit);
        });
    }

    fn add(&mut self, shard: Target, amount: i32) {
        let (pick, name) = match shard {
            Target::Shard(number) => (format!("shard {}", number + 1), format!("shard {}", number + 1)),
            _ => ("s = random shard".into(), "s".into()),
        };
        self.call(&format!("v = get({pick})"), Op::Get(shard));
        self.call(
            &format!("put({name}, v {} 1)", if amount < 0 { '-' } else { '+' }),
            Op::Put(shard, amount),
        );
    }

    fn increment(&mut self, settings: &CounterSettings, shard: Target, reads_count: bool) {
        if self.caller_retries > 0 {
            self.line(
                &format!("# on failure, {} more", crate::words::counted(self.caller_retries as usize, "run")),
                None,
            );
        }
        if reads_count {
            self.read_count(settings.cache_count);
        }
        let keyed = settings.idempotency_key && settings.transactions;
        let body = |program: &mut Program| {
            if keyed {
                program.call("if get(receipt) { break }", Op::Get(Target::Receipt));
                program.call("put(receipt)", Op::Put(Target::Receipt, 1));
            }
            program.add(shard, 1);
            if settings.cached_total == CachedTotal::IncrInside {
                program.call("cache.incr(total)", Op::IncrTotal);
            }
        };
        if settings.transactions {
            self.transaction(keyed, body)
        } else {
            body(self)
        }
        let update = |verb: &'static str, op| {
            move |program: &mut Program| {
                program.call("t = cache.get(total)", Op::GetTotal);
                program.line("if t is miss { return }", None);
                program.call(&format!("cache.{verb}(total, t + 1, {})", settings.cache_ttl), op);
            }
        };
        let cas = |attempts| update("cas", Op::CasTotal { attempts });
        match settings.cached_total {
            CachedTotal::Off | CachedTotal::Expire | CachedTotal::IncrInside => {}
            CachedTotal::GetSet => update("set", Op::SetTotal)(self),
            CachedTotal::CasOnce => cas(1)(self),
            CachedTotal::CasRetry => {
                self.block(&format!("attempts {}", settings.cas_attempts), cas(settings.cas_attempts))
            }
            CachedTotal::Incr => self.call("cache.incr(total)", Op::IncrTotal),
        }
    }

    fn read_count(&mut self, cached: bool) {
        let from_datastore = |program: &mut Program| {
            program.transaction(false, |program| {
                program.call("n = get(count)", Op::Get(Target::Count));
                // The count exists from the start, so this transaction only reads.
                program.line("if n is none { put(count) }", None);
            });
        };
        if !cached {
            return from_datastore(self);
        }
        self.call("n = cache.get(count)", Op::CachedCount);
        self.block("if n is miss", |program| {
            from_datastore(program);
            program.call("cache.add(count, n)", Op::CacheCount { overwrite: false });
        });
    }

    fn total(&mut self, settings: &CounterSettings, reads_count: bool) {
        let cached = settings.cached_total != CachedTotal::Off;
        if cached {
            self.call("t = cache.get(total)", Op::GetTotal);
            self.line("if t is hit { return t }", None);
        }
        if reads_count && settings.total_by != TotalBy::Query {
            self.call("most = get(most)", Op::Get(Target::Most));
        }
        let get_each = |program: &mut Program| program.call("t = sum get(each shard)", Op::GetEach);
        match settings.total_by {
            TotalBy::Query => self.call("t = sum query(name)", Op::Query),
            TotalBy::Gets => get_each(self),
            TotalBy::Transaction => self.transaction(true, get_each),
            TotalBy::AncestorQueries => {
                self.transaction(true, |program| {
                    program.call("t = sum query(each ancestor)", Op::QueryEachGroup)
                });
            }
        }
        if cached {
            self.call(&format!("cache.add(total, t, {})", settings.cache_ttl), Op::AddTotal);
        }
        self.line("return t", None);
    }

    fn look(&mut self, inside: bool) {
        let look = |program: &mut Program| {
            program.call("get(shard 1)", Op::Get(Target::Shard(0)));
            program.call("get(shard 2)", Op::Get(Target::Shard(1)));
        };
        self.transaction(true, |program| {
            program.add(Target::Shard(0), 1);
            program.call("delete(shard 2)", Op::Delete(Target::Shard(1)));
            if inside {
                look(program);
            }
        });
        if !inside {
            look(self);
        }
    }
}

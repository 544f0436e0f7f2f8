//! Calls on a bare Rhai engine: no limits, one compiled script, one scope, and a map bound to `this`.

use harness::workload::scripts::RhaiScripts;
use harness::{DT, Digest, Job};
use rhai::{AST, CallFnOptions, Dynamic, Engine, FuncArgs, Map, Scope};

struct Host {
    engine: Engine,
    script: AST,
    scope: Scope<'static>,
}

impl Host {
    fn call(&mut self, this: &mut Dynamic, function: &str, arguments: impl FuncArgs) {
        let options = CallFnOptions::new().eval_ast(false).bind_this_ptr(this);
        let result =
            self.engine
                .call_fn_with_options::<Dynamic>(options, &mut self.scope, &self.script, function, arguments);
        drop(result.expect("the script runs"));
    }
}

pub fn updates(scripts: &RhaiScripts) -> Job<'_> {
    let engine = Engine::new();
    let script = engine.compile(RhaiScripts::SOURCE).expect("the script compiles");
    let mut host = Host {
        engine,
        script,
        scope: Scope::new(),
    };
    let mut instances = vec![Dynamic::from_map(Map::new()); scripts.count];
    instances.iter_mut().for_each(|this| host.call(this, "start", ()));
    Job::new(
        instances,
        move |instances, _| {
            instances
                .iter_mut()
                .for_each(|this| host.call(this, "update", (f64::from(DT),)))
        },
        |instances| {
            Digest::of(|digest| {
                for this in instances {
                    let fields = this.as_map_ref().unwrap();
                    RhaiScripts::digest_fields(
                        digest,
                        fields["age"].as_float().unwrap(),
                        fields["turns"].as_int().unwrap(),
                    );
                }
            })
        },
    )
}

//! Times the Rust peers. It speaks the line protocol that `../driver.js` describes.

use std::hint::black_box;
use std::io::BufRead;
use std::time::Instant;

use cerberust::middleware::stream::StreamOutput;
use cerberust::{Direction, PiiScanner, RestoreScanner, ScanCtx, Scanner, ScannerStack, SecretScanner, Vault};
use fd_policy::{AirlockConfig, AirlockInspector, AirlockMode, InspectionContext};
use serde_json::{json, Value};

/// Works on the sample of that index. Gives its output, and how many units of work that was.
type Job = Box<dyn FnMut(usize) -> (String, usize)>;

fn texts(samples: &[Value]) -> Vec<String> {
    samples.iter().map(|sample| sample.as_str().unwrap().to_owned()).collect()
}

fn redact(samples: &[Value], new_context: fn() -> ScanCtx) -> Job {
    let (texts, pii, secrets) = (texts(samples), PiiScanner::new(), SecretScanner::new());
    Box::new(move |index| {
        let mut context = new_context();
        let first = pii.scan(&texts[index], &mut context).unwrap();
        (secrets.scan(&first.text, &mut context).unwrap().text.into_owned(), 1)
    })
}

fn stream(samples: &[Value]) -> Job {
    let conversation = |prompt: &String| {
        let scanners: Vec<Box<dyn Scanner>> = vec![
            Box::new(PiiScanner::new()),
            Box::new(SecretScanner::new()),
            Box::new(RestoreScanner::for_pii()),
            Box::new(SecretScanner::new().with_direction(Direction::Output)),
        ];
        let mut stack = ScannerStack::new(scanners, true);
        let reply: Vec<char> = stack.run_input(prompt).unwrap().chars().collect();
        (stack, reply.chunks(4).map(String::from_iter).collect::<Vec<_>>())
    };
    let mut conversations: Vec<_> = texts(samples).iter().map(conversation).collect();
    Box::new(move |index| {
        let (stack, chunks) = &mut conversations[index];
        let mut stream = StreamOutput::new(stack);
        let mut output = String::new();
        for chunk in chunks.iter() {
            output += &stream.push(stack, chunk).unwrap();
        }
        (output + &stream.finish(stack).unwrap(), chunks.len())
    })
}

fn inspect(samples: &[Value]) -> Job {
    let mut config = AirlockConfig::default();
    config.mode = AirlockMode::Enforce;
    config.rce.target_tools = vec!["read_file".into(), "write_file".into()];
    config.exfiltration.target_tools = vec!["http_request".into()];
    config.exfiltration.allowed_domains = vec!["example.com".into()];
    config.exfiltration.credential_dlp_enabled = true;
    config.velocity.enabled = false;
    config.schema_drift.enabled = false;
    config.behavioral_drift.enabled = false;
    let inspector = AirlockInspector::new(config);
    let call = |sample: &Value| InspectionContext {
        run_id: fd_core::RunId::new(),
        tool_name: sample["tool"].as_str().unwrap().to_owned(),
        tool_input: sample["input"].clone(),
        estimated_cost_cents: None,
        tool_version_id: None,
        agent_id: None,
    };
    let calls: Vec<_> = samples.iter().map(call).collect();
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    Box::new(move |index| {
        let allowed = runtime.block_on(inspector.inspect(&calls[index])).allowed;
        // An empty string is not allocated.
        (if allowed { String::new() } else { "refused".into() }, 1)
    })
}

fn load(name: &str, samples: &[Value]) -> Job {
    match name {
        "redact" => redact(samples, ScanCtx::new),
        "redact-keyed" => redact(samples, || ScanCtx::new().with_vault(Vault::deterministic(&[7; 32]))),
        "stream" => stream(samples),
        "inspect" => inspect(samples),
        _ => panic!("There is no job named {name}"),
    }
}

fn main() {
    let mut job: Job = Box::new(|_| panic!("No job is loaded"));
    let mut sample_count = 0;
    for line in std::io::stdin().lock().lines() {
        let request: Value = serde_json::from_str(&line.unwrap()).unwrap();
        if let Some(samples) = request["samples"].as_array() {
            job = load(request["job"].as_str().unwrap(), samples);
            sample_count = samples.len();
            println!("null");
            continue;
        }
        let number = |name: &str| request[name].as_u64().unwrap() as usize;
        let (first, count) = (number("first"), number("count"));
        let (mut output, mut units) = (String::new(), 0);
        let start = Instant::now();
        for index in first..first + count {
            let done = black_box(job(index % sample_count));
            output = done.0;
            units += done.1;
        }
        println!("{}", json!({ "seconds": start.elapsed().as_secs_f64(), "units": units, "output": output }));
    }
}

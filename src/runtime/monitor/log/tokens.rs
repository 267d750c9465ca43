//! Tokenizes a text log: one run per line, one action per token. The log is read in blocks, so line length is
//! unlimited.

use std::io::Read;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::context::{LogContext, MAX_RECORD_BYTES};
use crate::lang::spec::safety::ActionId;
use crate::runtime::monitor::checker::Run;
use crate::runtime::monitor::error::MonitorError;
use crate::runtime::monitor::record::split_tokens;

const BLOCK_BYTES: usize = 1 << 16;
/// Maximum total size of the tokens whose actions are cached.
const MAX_CACHE_BYTES: usize = 1 << 20;

const IS_DELIMITER: [bool; 256] = {
    let (mut table, delimiters, mut index) = ([false; 256], b" ,\n\r\t;\"", 0);
    while index < delimiters.len() {
        table[delimiters[index] as usize] = true;
        index += 1;
    }
    table
};

#[derive(Default)]
struct Scanner {
    run: Run,
    is_run_open: bool,
    in_comment: bool,
    follows_carriage_return: bool,
    line: u64,
    action_cache: FxHashMap<Box<[u8]>, SmallVec<[ActionId; 4]>>,
    cache_bytes: usize,
}

pub fn read_log(context: &mut LogContext<'_, '_>, log: &mut dyn Read) -> Result<(), MonitorError> {
    let mut scanner = Scanner { line: 1, ..Scanner::default() };
    let mut block = Vec::new();
    loop {
        // A token that crosses a block boundary is rescanned, so the block grows geometrically to keep the time linear.
        let read_size = BLOCK_BYTES.max(block.len()) as u64;
        if log.take(read_size).read_to_end(&mut block).map_err(|cause| context.make_read_error(cause))? == 0 {
            block.push(b'\n');
            return scanner.scan_block(context, &block).map(drop);
        }
        let consumed = scanner.scan_block(context, &block)?;
        block.drain(..consumed);
        if block.len() > MAX_RECORD_BYTES {
            return Err(context.make_size_error(scanner.line));
        }
    }
}

impl Scanner {
    /// Processes `block` except for a trailing token that may be incomplete. Returns the number of bytes consumed.
    fn scan_block(&mut self, context: &mut LogContext<'_, '_>, block: &[u8]) -> Result<usize, MonitorError> {
        let mut rest = block;
        while let Some(length) = rest.iter().position(|&byte| IS_DELIMITER[usize::from(byte)]) {
            let (token, delimiter) = (&rest[..length], rest[length]);
            if length > 0 && !self.in_comment {
                self.push_token(context, token)?;
            }
            if matches!(delimiter, b'\n' | b'\r') {
                self.line += u64::from(!(delimiter == b'\n' && length == 0 && self.follows_carriage_return));
                self.in_comment = false;
                if std::mem::take(&mut self.is_run_open) {
                    context.finish_run(&mut self.run)?;
                }
            }
            self.follows_carriage_return = delimiter == b'\r';
            rest = &rest[length + 1..];
        }
        Ok(block.len() - rest.len())
    }

    #[inline]
    fn push_token(&mut self, context: &mut LogContext<'_, '_>, token: &[u8]) -> Result<(), MonitorError> {
        let Some(actions) = self.action_cache.get(token) else { return self.push_uncached_token(context, token) };
        if !std::mem::replace(&mut self.is_run_open, true) {
            context.checker.restart_run(&mut self.run, None, self.line);
        }
        actions.iter().try_for_each(|&action| context.checker.push_action(&mut self.run, action, self.line))
    }

    fn push_uncached_token(&mut self, context: &mut LogContext<'_, '_>, token: &[u8]) -> Result<(), MonitorError> {
        // Non-ASCII whitespace is not in `IS_DELIMITER`, so the token is split again here.
        let (mut actions, mut is_cacheable) = (Vec::new(), true);
        for part in split_tokens(context.decode_text(token, self.line)?) {
            if part.starts_with('#') {
                (self.in_comment, is_cacheable) = (true, false);
                break;
            }
            is_cacheable &= !part.ends_with(':');
            match part.strip_suffix(':').filter(|_| !self.is_run_open && actions.is_empty()) {
                Some(name) => {
                    context.checker.restart_run(&mut self.run, Some(name.to_owned()), self.line);
                    self.is_run_open = true;
                }
                None => context
                    .checker
                    .mapper
                    .map_message(part, &mut actions)
                    .map_err(|message| context.make_invalid_error(self.line, message))?,
            }
        }
        if actions.is_empty() {
            return Ok(());
        }
        if is_cacheable && self.cache_bytes < MAX_CACHE_BYTES {
            self.cache_bytes += token.len();
            self.action_cache.insert(token.into(), actions[..].into());
        }
        if !std::mem::replace(&mut self.is_run_open, true) {
            context.checker.restart_run(&mut self.run, None, self.line);
        }
        actions.into_iter().try_for_each(|action| context.checker.push_action(&mut self.run, action, self.line))
    }
}

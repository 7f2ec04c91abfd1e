//! Any link is refused, or opens a moment that can be shared and saved again.
//!
//! Changed bytes seldom get past zlib's checksum, so each input is also packed as a link's contents.

#![no_main]

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use lookaside_core::{Moment, Scenario};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let link = |packed: &[u8]| format!("#v1.{}", URL_SAFE_NO_PAD.encode(packed));
    let packed = miniz_oxide::deflate::compress_to_vec_zlib(bytes, 1);
    for link in [String::from_utf8_lossy(bytes).into(), link(bytes), link(&packed)] {
        let Ok(moment) = Moment::from_link(&link) else { continue };
        let again = Moment::from_link(&moment.to_link()).unwrap();
        assert_eq!((&again.scenario.events, &again.position), (&moment.scenario.events, &moment.position));
        assert_eq!(again.scenario.overrides_to(&moment.scenario), [""; 0]);
        assert_eq!(Scenario::parse(&moment.saved()).unwrap().events, moment.scenario.events);
        moment.marking();
    }
});

// The wasm core, started as it is imported. With no top-level `await`, `require` can load it too.

import base64 from "./wasm/base64.js";
import { initSync } from "./wasm/core.js";
import { bytesOfBase64 } from "./base64.js";

initSync({ module: bytesOfBase64(base64) });

export * from "./wasm/core.js";

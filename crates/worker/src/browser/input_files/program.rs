//! Requests for the files that the stillframe program serves.

use js_sys::Promise;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Blob, XmlHttpRequest, XmlHttpRequestResponseType};

use crate::browser::resolve;

pub struct Request {
    pub address: String,
    pub header: (&'static str, String),
    pub body: Option<String>,
}

impl Request {
    /// Holds the worker up until it is answered.
    pub fn wait(&self) -> Result<Blob, JsValue> {
        answer(&self.send(false)?)
    }

    pub async fn answered(&self) -> Result<Blob, JsValue> {
        let request = self.send(true)?;
        resolve::<JsValue>(Promise::new(&mut |end, _| request.set_onloadend(Some(&end)))).await?;
        answer(&request)
    }

    fn send(&self, is_async: bool) -> Result<XmlHttpRequest, JsValue> {
        let (request, body) = (XmlHttpRequest::new()?, self.body.as_deref());
        request.open_with_async(body.map_or("GET", |_| "POST"), &self.address, is_async)?;
        // Asked for as a buffer, each response stays in memory several times over until it is collected.
        request.set_response_type(XmlHttpRequestResponseType::Blob);
        request.set_request_header(self.header.0, &self.header.1)?;
        // The browser's own message would quote the address, which holds the token.
        request
            .send_with_opt_str(body)
            .map_err(|_| "the stillframe program is no longer running")?;
        Ok(request)
    }
}

fn answer(request: &XmlHttpRequest) -> Result<Blob, JsValue> {
    match request.status()? {
        200 | 206 => request.response().map(JsCast::unchecked_into),
        status => Err(format!("the stillframe program answered with status {status}").into()),
    }
}

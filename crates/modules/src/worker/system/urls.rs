//! URLs, for `runtime/web/url.ts`.

use serde::Deserialize;
use serde_json::{Value, json};
use url::{Url, form_urlencoded, quirks};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Request {
    Parse { input: String, base: Option<String>, set: Option<(String, String)> },
    ParseQuery(String),
    FormatQuery(Vec<(String, String)>),
    ToPath(String),
    FromPath(String),
}

impl Request {
    /// The result in JSON. It is null if the input is not a valid URL.
    pub fn answer(self) -> Value {
        match self {
            Self::Parse { input, base, set } => {
                parse(&input, base.as_deref(), set).unwrap_or_default()
            }
            Self::ParseQuery(query) => {
                json!(form_urlencoded::parse(query.as_bytes()).collect::<Vec<_>>())
            }
            Self::FormatQuery(pairs) => {
                form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish().into()
            }
            Self::ToPath(url) => {
                let url = Url::parse(&url).ok().filter(|url| url.scheme() == "file");
                json!(
                    url.and_then(|url| Some(
                        url.to_file_path().ok()?.to_string_lossy().into_owned()
                    ))
                )
            }
            Self::FromPath(path) => json!(Url::from_file_path(path).ok().map(String::from)),
        }
    }
}

fn parse(input: &str, base: Option<&str>, set: Option<(String, String)>) -> Option<Value> {
    let base = base.map(Url::parse).transpose().ok()?;
    let mut url = Url::options().base_url(base.as_ref()).parse(input).ok()?;
    if let Some((part, value)) = set {
        let url = &mut url;
        match part.as_str() {
            "href" => quirks::set_href(url, &value).ok()?,
            "protocol" => quirks::set_protocol(url, &value).ok()?,
            "username" => quirks::set_username(url, &value).ok()?,
            "password" => quirks::set_password(url, &value).ok()?,
            "host" => quirks::set_host(url, &value).ok()?,
            "hostname" => quirks::set_hostname(url, &value).ok()?,
            "port" => quirks::set_port(url, &value).ok()?,
            "pathname" => quirks::set_pathname(url, &value),
            "search" => quirks::set_search(url, &value),
            "hash" => quirks::set_hash(url, &value),
            _ => {}
        }
    }
    Some(json!({
        "href": quirks::href(&url),
        "origin": quirks::origin(&url),
        "protocol": quirks::protocol(&url),
        "username": quirks::username(&url),
        "password": quirks::password(&url),
        "host": quirks::host(&url),
        "hostname": quirks::hostname(&url),
        "port": quirks::port(&url),
        "pathname": quirks::pathname(&url),
        "search": quirks::search(&url),
        "hash": quirks::hash(&url),
    }))
}

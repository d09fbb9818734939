//! Where credentials and caches are kept. A path that is not absolute counts from the home folder.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use crate::Environment;

pub(crate) const CREDENTIALS: &[&str] = &[
    // Keys, keychains and passwords.
    ".ssh",
    ".gnupg",
    ".password-store",
    ".pki",
    ".netrc",
    ".Xauthority",
    ".local/share/keyrings",
    ".local/share/kwalletd",
    ".config/op",
    ".config/1Password",
    ".config/Bitwarden",
    ".config/Bitwarden CLI",
    ".config/sops",
    ".vault-token",
    "/etc/shadow",
    "/etc/gshadow",
    "/etc/ssh",
    "/etc/ssl/private",
    "/run/credentials",
    "/run/secrets",
    "/run/user",
    // Forges.
    ".git-credentials",
    ".config/git/credentials",
    ".config/gh",
    ".config/hub",
    ".config/glab-cli",
    ".config/tea",
    // Clouds and databases.
    ".aws",
    ".azure",
    ".boto",
    ".config/gcloud",
    ".config/configstore",
    ".config/doctl",
    ".config/helm",
    ".config/netlify",
    ".config/rclone",
    ".config/.wrangler",
    ".config/containers/auth.json",
    ".local/share/com.vercel.cli",
    ".databrickscfg",
    ".docker",
    ".fly/config.yml",
    ".kube",
    ".my.cnf",
    ".oci",
    ".pgpass",
    ".pulumi/credentials.json",
    ".s3cfg",
    ".terraform.d/credentials.tfrc.json",
    ".terraformrc",
    ".wrangler",
    // Package registries.
    ".pypirc",
    ".gem/credentials",
    ".local/share/gem/credentials",
    ".config/composer/auth.json",
    ".config/pypoetry/auth.toml",
    ".local/share/uv/credentials",
    ".huggingface",
    // Browsers, mail and editors.
    ".mozilla",
    ".thunderbird",
    ".config/mozilla",
    ".config/google-chrome",
    ".config/chromium",
    ".config/BraveSoftware",
    ".config/microsoft-edge",
    ".config/Slack",
    ".config/Code",
    ".config/Cursor",
    ".var/app",
    "snap",
    // What has been typed.
    ".bash_history",
    ".zsh_history",
    ".psql_history",
    ".mysql_history",
    ".local/share/atuin",
    ".local/share/fish/fish_history",
];

/// Each names a place of credentials other than the usual one.
pub(crate) const CREDENTIAL_VARIABLES: &[&str] = &[
    "AWS_SHARED_CREDENTIALS_FILE",
    "AZURE_CONFIG_DIR",
    "CLOUDSDK_CONFIG",
    "DOCKER_CONFIG",
    "GH_CONFIG_DIR",
    "GNUPGHOME",
    "GOOGLE_APPLICATION_CREDENTIALS",
    "HISTFILE",
    "KUBECONFIG",
    "NETRC",
    "PASSWORD_STORE_DIR",
    "XAUTHORITY",
];

/// Settings that a tool needs, with logins among them.
pub(crate) const SETTINGS_WITH_LOGINS: &[&str] = &[".npmrc", ".yarnrc.yml"];

pub(crate) struct Cache {
    pub path: &'static str,
    /// The variable that moves it.
    pub variable: Option<&'static str>,
    /// What in it is no cache, and can be read inside.
    pub kept: &'static [&'static str],
}

const fn cache(path: &'static str, variable: Option<&'static str>) -> Cache {
    Cache { path, variable, kept: &[] }
}

pub(crate) const CACHES: &[Cache] = &[
    Cache { kept: &["ms-playwright", "puppeteer"], ..cache(".cache", Some("XDG_CACHE_HOME")) },
    Cache { kept: &["bin", "config", "config.toml", "env"], ..cache(".cargo", Some("CARGO_HOME")) },
    cache(".npm", Some("npm_config_cache")),
    cache(".bun/install/cache", Some("BUN_INSTALL_CACHE_DIR")),
    cache(".local/share/pnpm/store", Some("npm_config_store_dir")),
    cache(".yarn/berry", Some("YARN_GLOBAL_FOLDER")),
    cache(".local/state", Some("XDG_STATE_HOME")),
    cache("go/pkg/mod", Some("GOMODCACHE")),
    cache(".gradle", Some("GRADLE_USER_HOME")),
    cache(".nuget/packages", Some("NUGET_PACKAGES")),
    cache(".m2", None),
];

/// The user's places, as their variables have moved them.
pub(crate) struct Places<'a> {
    pub home: PathBuf,
    pub environment: &'a Environment,
}

impl Places<'_> {
    pub fn named_by(&self, variable: &str) -> Option<PathBuf> {
        self.environment.get(OsStr::new(variable)).map(PathBuf::from).filter(|path| path.is_absolute())
    }

    /// Where it is now. It need not exist.
    pub fn locate(&self, path: &str, variable: Option<&str>) -> PathBuf {
        let moved = [(".config", "XDG_CONFIG_HOME"), (".local/share", "XDG_DATA_HOME")].into_iter().find_map(
            |(usual, variable)| Some(self.named_by(variable)?.join(Path::new(path).strip_prefix(usual).ok()?)),
        );
        variable.and_then(|variable| self.named_by(variable)).or(moved).unwrap_or_else(|| self.home.join(path))
    }

    /// As `every`, with the paths that it would have if it were made.
    pub fn possible(&self, path: &str, variable: Option<&str>) -> impl Iterator<Item = PathBuf> + use<> {
        let paths = [self.locate(path, variable), self.home.join(path)];
        paths.into_iter().filter_map(|path| soft_canonicalize::soft_canonicalize(path).ok())
    }

    /// The real paths of both where it is now and where it usually is, as far as they exist.
    pub fn every(&self, path: &str, variable: Option<&str>) -> impl Iterator<Item = PathBuf> + use<> {
        [self.locate(path, variable), self.home.join(path)].into_iter().filter_map(|path| path.canonicalize().ok())
    }
}

"""A hundred rules of the kinds that sites keep. None is true of a browser that searches the shop."""

PATH, AGENT, QUERY = "http.request.uri.path", "http.user_agent", "http.request.uri.query"
METHOD, URL = "http.request.method", "http.request.full_uri"
HEADERS, ARGUMENTS, COOKIES = "http.request.headers", "http.request.uri.args", "http.request.cookies"

ADDRESSES = [
    "ip.src in $banned",
    "ip.src in {198.51.100.0/24 203.0.113.7 203.0.113.64..203.0.113.99 2001:db8:bad::/48}",
    f'ip.src eq 203.0.113.200 and {METHOD} eq "GET"',
    'ip.src.country in {"AQ" "BV" "HM" "TF"}',
    f'ip.src.asnum in {{64496..64511 65536 65550}} and not starts_with({PATH}, "/api/")',
    f'{METHOD} eq "POST" and not ip.src.country in {{"DE" "AT" "CH"}}',
    f'starts_with({PATH}, "/checkout") and ip.src.continent ne "EU"',
    f'ip.src in $proxies and {PATH} contains "/search"',
    *(
        f'starts_with({PATH}, "/{area}") and not ip.src in $office'
        for area in ("admin", "internal", "metrics", "grafana", "staff", "shop/manage")
    ),
    *(f'http.host eq "{name}.site.test" and not ip.src in $office' for name in ("staging", "dev", "vpn")),
]
PATHS = [
    *(f'{PATH} eq "/{name}"' for name in ("xmlrpc.php", "wp-login.php", "server-status", "phpinfo.php", "web.config")),
    *(f'lower({PATH}) contains "/{name}"' for name in (".git", ".env", ".aws", "phpmyadmin", "cgi-bin", "vendor/")),
    *(f'ends_with({PATH}, "{end}")' for end in (".bak", ".swp", "~", "/composer.json")),
    f'{PATH}.extension in {{"sql" "ini" "log" "asp" "aspx" "jsp" "sh" "pem"}}',
    f'{PATH} in {{"/install" "/setup" "/console" "/actuator/env" "/debug/pprof"}}',
    f'raw.{PATH} contains "%2e%2e" or raw.{PATH} contains "/../"',
    *(f'{PATH} wildcard "{pattern}"' for pattern in ("/uploads/*.php", "/shop/*/export*", "*/node_modules/*")),
    f'{PATH} strict wildcard "/api/*/Internal/*"',
    *(f'{URL} wildcard "http*://*.site.test/{rest}"' for rest in ("private/*", "*/drafts/*", "*?preview=*")),
    f'{PATH} matches r"^/api/v[12]/users/\\d+/(impersonate|sessions)$"',
    f'{PATH} matches r"(?i)\\.(php[0-9]?|phtml|cgi|pl)(/|$)"',
    f'{PATH} matches r"^/shop/\\d{{9,}}/"',
    f'{PATH} matches r"^/(backup|dump|db)[-_]?\\d*\\.(zip|tar|gz)$"',
    f"len({PATH}) gt 512",
]
METHODS = [
    f'{METHOD} in {{"TRACE" "TRACK" "CONNECT" "PROPFIND"}}',
    f'{METHOD} in {{"PUT" "DELETE" "PATCH"}} and not starts_with({PATH}, "/api/")',
    f'{METHOD} eq "POST" and {PATH} eq "/login" and http.referer eq ""',
    f'{METHOD} eq "POST" and http.request.body.size gt 10000000',
    f'{PATH} eq "/contact" and http.request.body.raw contains "[url="',
    f'{PATH} eq "/graphql" and lookup_json_string(http.request.body.raw, "query") contains "__schema"',
    f'{PATH} eq "/signup" and any(http.request.body.form["email"][*] wildcard "*%40throwaway.test")',
    'http.request.version eq "HTTP/1.0"',
    f'starts_with({PATH}, "/partners/") and not cf.tls_client_auth.cert_verified',
    f'starts_with({PATH}, "/account") and not ssl',
]
AGENTS = [
    *(f'lower({AGENT}) contains "{name}"' for name in ("sqlmap", "nikto", "masscan", "zgrab", "nuclei", "scrapy")),
    *(f'{AGENT} contains "{name}"' for name in ("HeadlessChrome", "PhantomJS", "MSIE 6.0", "Bytespider")),
    f'{AGENT} eq ""',
    f'{AGENT} contains "Googlebot" and ip.src.asnum ne 15169',
    f'{AGENT} wildcard "python-requests/*" and not starts_with({PATH}, "/api/")',
    f'{AGENT} matches r"(?i)(ahrefs|semrush|mj12|dotbot|petalbot|blexbot)"',
    f'{AGENT} matches r"Chrome/[1-7][0-9]\\."',
    f'{AGENT} matches r"^(curl|Wget|Go-http-client)/"',
]
QUERIES = [
    *(f'url_decode({QUERY}) contains "{text}"' for text in ("<script", "../", "${jndi:", "/etc/passwd")),
    f'url_decode({QUERY}) matches r"(?i)union\\s+(all\\s+)?select"',
    f'{QUERY} matches r"(^|&)author=\\d+"',
    f"len({QUERY}) gt 2048",
    f'has_key({ARGUMENTS}, "XDEBUG_SESSION_START")',
    f'any({ARGUMENTS}["debug"][*] in {{"1" "true"}})',
    f'any({ARGUMENTS}["redirect"][*] wildcard "http*")',
    f'any(len({ARGUMENTS}["q"][*])[*] gt 200)',
    f'any({ARGUMENTS}["page"][*] matches r"^\\d{{4,}}$")',
    f'any(starts_with({ARGUMENTS}.names[*], "__proto__"))',
]
HEADERS_AND_COOKIES = [
    *(f'http.referer contains "{name}.test"' for name in ("free-traffic", "best-seo")),
    f'{PATH}.extension in {{"jpg" "png" "webp"}} and not http.referer wildcard "http*://www.site.test/*"',
    f'starts_with({PATH}, "/api/") and not any({HEADERS}["x-api-key"][*] matches r"^[0-9a-f]{{32}}$")',
    f'has_key({HEADERS}, "x-middleware-subrequest")',
    f'any({HEADERS}["content-type"][*] contains "%{{")',
    f'any(lower({HEADERS}.names[*])[*] eq "x-scanner")',
    f'any({HEADERS}["x-client"][*] wildcard "legacy/*")',
    f'not has_key({HEADERS}, "accept")',
    'http.x_forwarded_for contains "127.0.0.1"',
    'http.request.accepted_languages[0] eq "tlh"',
    'http.cookie contains "wordpress_logged_in"',
    f'any({COOKIES}["role"][*] eq "admin") and not ip.src in $office',
    f'starts_with({PATH}, "/orders") and not has_key({COOKIES}, "session")',
]
RULES = [*ADDRESSES, *PATHS, *METHODS, *AGENTS, *QUERIES, *HEADERS_AND_COOKIES]

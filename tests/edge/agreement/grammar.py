"""Values that visitors send, harmless and hostile. In a template, «name» stands for one of PARTS[name]."""

import re
from base64 import b64encode, urlsafe_b64encode
from uuid import UUID

_words = str.split

PARTS = {
    "word": _words(
        "order basket garden select from where union table update drop group having like between set "
        "case end time cat more less find sort top head echo java script image style data file open "
        "window system café Größe 東京 naïve the a and or not of to with please thanks seat price size "
        "blue tomorrow"
    ),
    "name": ["Maeve O'Brien", "Jean-Luc", "Zoë Müller", "D'Arcy & Sons", "李雷", "Smith, J.", 'Ann "Annie" Lee'],
    "n": ["0", "1", "2", "7", "42", "1999", "-1", "3.14", "4294967296", "2147483647"],
    "host": ["shop.example", "www.site.test", "cdn.example.test", "192.0.2.7", "[2001:db8::1]", "localhost:8080"],
    "stop": [".", "!", "?", "…", ";", ":", " :-)", " -- ", " (really)", "\n", "\r\n\r\n", " #1", " 100%", " $5"],
    "quote": ["'", '"', "`", "", "')", '")'],
    "remark": ["-- ", "#", "/*", ";--", "", ";\0"],
    "logic": ["or", "and", "||", "&&", "xor", "or not"],
    "relation": ["=", "<>", "!=", ">", "<=", " like ", " rlike ", " is not ", " regexp "],
    "column": ["name", "null", "@@version", "user()", "count(*)", "concat(a,0x3a,b)", "char(65,66)", "table_name"],
    "table": ["members", "information_schema.tables", "mysql.user", "pg_catalog.pg_class", "sysobjects", "dual"],
    "tag": _words(
        "script img svg iframe body a div input object embed style meta link base form applet video b p"
    ),
    "event": ["onerror", "onload", "onclick", "onfocus", "onmouseover", "ontoggle"],
    "code": ["alert(«n»)", "document.cookie", "eval(name)", "window['open']()", "top[/*x*/'a'](1)", "x.innerHTML=y"],
    "glue": [";", "|", "&&", "||", "\n", "`", "$(", "& ", "<(", "{ "],
    "command": ["id", "cat «secret»", "uname -a", "ls -la", "curl «host»", "wget «host»/x", "ping -c 1 «host»",
                "/bin/sh -c id", "c'a't «secret»", "w\\hoami", "/???/c?t x", "nc «host» 9", "python -V", "sleep «n»"],
    "windows": ["cmd /c dir", "net user", "powershell Get-Process", "ipconfig /all", "ty^pe boot.ini", "tasklist",
                "for %a in (x) do echo", "if exist x del y", "Invoke-WebRequest x"],
    "secret": ["/etc/passwd", "/etc/shadow", "/proc/self/environ", "c:\\windows\\win.ini", ".git/config", ".htaccess",
               "wp-config.php", ".ssh/id_rsa", "WEB-INF/web.xml", "notes.txt"],
    "up": ["../", "..\\", "../../../", "....//", "%2e%2e/", "..%c0%af", "./", "..;/"],
    "function": _words(
        "system exec eval base64_decode phpinfo shell_exec file_get_contents strrev array_map array_diff "
        "trim chr"
    ),
    "scheme": ["http", "https", "ftp", "file", "php", "data", "expect", "phar", "zip", "gopher"],
}  # fmt: skip

HARMLESS = [
    "«word»",
    "«n»",
    "«name»",
    "«word» «word»",
    "«word» «word» «word» «word» «word»«stop»",
    "«name» wrote«stop» «word» «word», «word» «n» «word»«stop» «word» «word»«stop»",
    "«word»+«word»@example.test",
    "https://«host»/«word»/«n»?ref=«word»",
    "2026-0«n»-12T10:30:00+01:00",
    "+44 (0)20 7946 0«n»",
    "«word»_«word»-«n».jpg",
    '{"«word»": «n», "tags": ["«word»"]}',
    "«n» < «n» and «word» > «word»",
    "**«word»** [«word»](/«word») `«word»`",
    "",
]

HOSTILE = [
    "«n»«quote» «logic» «n»«relation»«n»«remark»",
    "«word»«quote» «logic» «quote»a«quote»«relation»«quote»a",
    "«n»«quote» union select «column», «column» from «table»«remark»",
    "«n»«quote»; drop table «table»«remark»",
    "«quote»; insert into «table» values («n»)«remark»",
    "«n» «logic» sleep(«n»)«remark»",
    "«n»«quote» «logic» benchmark(«n»,md5(1))",
    "«quote»; waitfor delay '0:0:«n»'«remark»",
    "«n»; select pg_sleep(«n»)",
    "«n» order by «n»«remark»",
    "«n» group by «column» having «n»«relation»«n»",
    "«quote»; exec master..xp_cmdshell 'dir'«remark»",
    "(select case when «n»=«n» then «column» else «n» end)",
    "«n» /*!50000select*/ «column» into outfile '«word»'",
    "«quote»; create function «word» returns int; alter table «word» charset utf8",
    "«n» procedure analyse(); declare @«word» int",
    "«word»[$ne]",
    '{"$where": "«code»"}',
    "*)(uid=*))(|(«word»=*",
    "<«tag»>«code»</«tag»>",
    "«quote»><«tag» «event»=«code»>",
    "<«tag» src=«quote»//«host»/x«quote» type=x>",
    '<«tag» href="javascript:«code»">',
    "«quote» «event»=«quote»«code»",
    "javascript:«code»",
    "vbscript:«word»",
    '<meta http-equiv="refresh" charset=«word»>',
    '<«tag» style="background:url(javascript:«code»)">',
    "<style>@import '//«host»';</style>",
    "data:text/html;base64,PGI+",
    '<!ENTITY «word» SYSTEM "«scheme»://«secret»">',
    "<v:vmlframe src=«word»><?import implementation=«word»><object classid=«n»>",
    "«quote» in («n»); location=«word»",
    "«n»; select if(«n»,0x41424344,«n») match(«word») against ('«word»')",
    "include=«scheme»://«host»/",
    "+ADw-«tag»+AD4-",
    "{{«n»*«n»}}",
    "(![]+[])[+!+[]]",
    "«word»«glue»«command»",
    "«command»",
    "«word»«glue»«windows»",
    "() { :; }; «command»",
    "${IFS}«command»$((«n»))",
    "«up»«up»«secret»",
    "«secret»\0.jpg",
    "«scheme»://«host»/«word».txt?",
    "«scheme»://input",
    "<?php «function»($_GET['«word»']); ?>",
    "«function»(«quote»«word»«quote»)",
    "$«word»(«n»); allow_url_include=«n»",
    "('«function»')('«word»')",
    'O:8:"stdClass":1:{s:1:"a";i:«n»;}',
    "require('child_process'); new Function(«code»)",
    "_$$ND_FUNC$$_function(){«code»}",
    "java.lang.Runtime.getRuntime() «word» java.io.File",
    "java.lang.ProcessBuilder «word» InvokerTransformer",
    "rO0ABQ«word»",
    "«word»\r\nSet-Cookie: «word»=«n»",
    "«word»\r\n\r\nHTTP/1.1 200 OK\r\nContent-Type: text/html",
    "\nGET /«word» HTTP/1.1\n",
    "document.cookie='a=b; domain=«host»'",
    "%u00«n»%uff1c«word»%«n»",
]


def fill(chance, template):
    return re.sub("«(\\w+)»", lambda slot: fill(chance, chance.choice(PARTS[slot[1]])), template)


def token(chance):
    noise = chance.randbytes(chance.choice([8, 16, 24, 33]))
    spellings = [noise.hex(), urlsafe_b64encode(noise).decode(), b64encode(noise).decode()]
    return chance.choice([*spellings, str(UUID(int=chance.getrandbits(128)))])


def harmless(chance):
    return token(chance) if chance.random() < 0.1 else fill(chance, chance.choice(HARMLESS))


def hostile(chance):
    text = fill(chance, chance.choice(HOSTILE))
    for disguise in chance.choices(DISGUISES, k=chance.choice([0, 0, 1, 1, 2])):
        text = disguise(chance, text)
    return text


def _spelled(spelling):
    def disguise(chance, text):
        share = chance.choice([0.1, 0.4, 1])
        return "".join(spelling.format(ord(c)) if c.isascii() and chance.random() < share else c for c in text)

    return disguise


def _mixed_case(chance, text):
    return "".join(c.upper() if chance.random() < 0.4 else c for c in text)


def _other_spaces(chance, text):
    return text.replace(" ", chance.choice(["\t", "\n", "/**/", "+", "  ", "\v", "\f", "\xa0", ""]))


def _cut(chance, text):
    """Half an attack often scores just below or above the threshold."""
    position = chance.randint(0, len(text))
    return chance.choice([text[:position], text[position:]])


def _with_stray_character(chance, text):
    position = chance.randint(0, len(text))
    return text[:position] + chance.choice("\\'\"^%&#;<>()/*-=\n\0é\uff1c") + text[position:]


def _in_prose(chance, text):
    return f"{harmless(chance)} {text} {harmless(chance)}"


def _in_base64(chance, text):
    return b64encode(text.encode()).decode()


DISGUISES = [
    *map(_spelled, ("%{:02x}", "%u{:04X}", "&#{};", "&#x{:x}", "\\x{:02x}", "\\u{:04x}", "\\{:x} ")),
    *[_mixed_case, _other_spaces, _cut, _with_stray_character, _in_prose] * 2,
    _in_base64,
]

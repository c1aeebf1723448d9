/* In each case, what stands between « and » must become stars and the rest must stay. The marks
 * also keep a secret scanner from seeing a whole token in this file. */
#include "unit.h"

#include "tma1/base/json.h"
#include "tma1/base/mask.h"

#include <string.h>

#define R16 "a1B2c3D4e5F6g7H8"
#define R32 R16 "i9J0k1L2m3N4o5P6"
#define R64 R32 R32
#define PEM_BEGIN \
    "-----BEGIN RSA PRIV" \
    "ATE KEY-----"
#define PEM_END \
    "-----END RSA PRIV" \
    "ATE KEY-----"

static void read_case(struct str marked, struct buf *input, struct buf *expected)
{
    bool secret = false;
    while (marked.len > 0) {
        if (str_starts(marked, "«") || str_starts(marked, "»")) {
            secret = str_starts(marked, "«");
            marked = str_skip(marked, strlen("«"));
            continue;
        }
        buf_add_char(input, marked.ptr[0]);
        buf_add(expected, secret ? "*" : marked.ptr, 1);
        marked = str_skip(marked, 1);
    }
}

static void check_with(bool (*mask)(char *, size_t), struct str marked)
{
    struct buf text = BUF_INIT, expected = BUF_INIT;
    read_case(marked, &text, &expected);
    bool changed = mask(text.data, text.len);
    assert_string_equal(buf_cstr(&text), buf_cstr(&expected));
    assert_int_equal(changed, str_contains(marked, "«"));
    assert_false(mask(text.data, text.len));
    buf_release(&text);
    buf_release(&expected);
}

/* Checks a text as it is, then on a line of a JSON string, then in JSON within JSON. */
static void check(const char *marked)
{
    check_with(mask_text, str_of(marked));
    struct buf inner = BUF_INIT;
    buf_printf(&inner, "before\n%s", marked);
    for (int depth = 0; depth < 2; depth++) {
        struct buf outer = BUF_INIT;
        buf_add_cstr(&outer, "{\"text\":");
        json_add_string(&outer, buf_str(&inner));
        buf_add_cstr(&outer, ",\"tool_use_id\":\"toolu_" R32 "\"}");
        check_with(mask_json, buf_str(&outer));
        buf_release(&inner);
        inner = outer;
    }
    buf_release(&inner);
}

static void tokens_keep_their_prefix(void **state)
{
    (void)state;
    check("sk-ant-«api03-" R64 "_-AA» and sk-proj-«" R64 "», sk-«" R32 "».");
    check("ghp_«" R32 "abcd» github_pat_«11" R16 "_" R32 "» glpat-«" R16 "-_ab».");
    check("AKIA«IOSFODNN7EXAMPLE» AIza«Sy" R32 "_» ya29.«a0" R64 "»");
    check("xoxb-«1234-5678-" R16 "» https://hooks.slack.com/services/«T01/B02/" R16 "»");
    check("sk_live_«" R32 "» npm_«" R32 "abcd» pypi-«" R64 "» hf_«" R32 "ab»");
    check("eyJ«hbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0." R32 "».");
    check("sk-ant-«made-of-words-like-these»");
    check("ghp_«xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx»");
}

static void tokens_are_found_after_any_separator(void **state)
{
    (void)state;
    check("\tsk-«" R32 "»\r\nsk-«" R32 "»");
    check("\033[1;32msk-«" R32 "»\033[0m");
    check("a%3Dsk-«" R32 "» ${KEY:-sk-«" R32 "»} 密钥sk-«" R32 "»");
    check("+ghp_«" R32 "»\n-ghp_«" R32 "»");
    check_with(mask_json, STR("\"a\\u003dghp_«" R32 "»\""));
}

static void headers(void **state)
{
    (void)state;
    check("curl -H 'Authorization: Bearer «abc.def-123»' localhost");
    check("{\"authorization\": \"Basic «dXNlcjpwYXNz»\"}");
    check("Authorization: Bearer sk-ant-«" R32 "»");
    check("with bearer «" R32 "» sent");
    check("X-Api-Key: «" R16 "»\nAccept: text/plain");
    check("Cookie: «sid=" R16 "; theme=dark»\nHost: localhost");
}

static void passwords_in_addresses(void **state)
{
    (void)state;
    check("postgres://app:«hunter2»@localhost:5432/app redis://:«p@ss!»@localhost");
    check("https://oauth2:glpat-«" R32 "»@localhost/a.git");
    check("curl -s -u admin:«swordfish» localhost");
    check_with(mask_json, STR("\"amqp:\\/\\/app:«hunter2»@localhost\""));
}

static void assignments(void **state)
{
    (void)state;
    check("export DB_PASSWORD=«swordfish» && PGPASSWORD='«two words»' psql");
    check("AWS_SECRET_ACCESS_KEY=«/" R32 "/K7M+G»\nDEPLOY_TOKEN=«plainoldvalue»");
    check("ANTHROPIC_API_KEY=\"sk-ant-«" R32 "»\"");
    check("password = \"«pä\\\"ss'word»\"; apiKey: '«abcd-efgh»', secret := \"«abcdefgh»\"");
    check(
        "api_key: str = \"«abcdefgh»\"\n'password' => '«abcd»'\nenv[\"API_KEY\"] = \"«abcdefgh»\"");
    check("db:\n  password: «hunter2»\n  POSTGRES_PASSWORD: «example»\n  token: «" R16 "»");
    check("password=«swordfish»\nhost=db password=«swordfish» port=5");
    check("login --password «hunter2» --api-key=«abcdefgh» --token «" R32 "»");
    check("[\"login\", \"--password\", \"«swordfish»\"]");
    check("/cb?access_token=«abcdefgh»&key=«" R32 "»&page=2");
    check("Server=db;Pwd=«swordfish»;Pooling=true");
    check("//localhost/:_authToken=«" R32 "»");
    check("SECRET=«" R64 R64 R64 R64 R64 "» secret: \"«" R64 R64 R64 R64 "»\"");
}

static void names_with_a_variant(void **state)
{
    (void)state;
    check("API_KEY_PROD=«" R16 "» DB_PASSWORD_2=«hunter22» TOKEN2: «" R16 "»");
    check("API_KEY ?= «" R16 "»\nclient-key-data: «" R64 "»");
    check("API_KEY_FILE=" R16 " TOKEN_TESTS=" R16 " password_2 = second");
}

static void values_beside_their_name(void **state)
{
    (void)state;
    check("CREATE USER a WITH PASSWORD '«swordfish»'; ALTER USER b IDENTIFIED BY '«sword fish»';");
    check("<password>«swordfish»</password> <apiKey>«" R16 "»</apiKey>");
    check("- name: DB_PASSWORD\n  value: «swordfish»\n- name: API_KEY\r\n  value: \"«" R16 "»\"");
    check("{\"name\": \"DB_PASSWORD\", \"value\": \"«swordfish»\"}");
    check_with(mask_json, STR("{\"Name\":\"API_KEY\",\n\"Value\":\"«" R16 "»\"}"));
    check("define('DB_PASSWORD', '«" R16 "»'); set(\"api_key\", \"«" R16 "»\")");
    check("ENV API_TOKEN «" R32 "»\nmachine a login b password «" R16 "»");

    check("{\"name\": \"password\", \"value\": 12345}");
    check("identified by 'name', the password 'field', <password>${env.PASS}</password>");
    check("- name: DB_PASSWORD\n  valueFrom: vault\nthe password value: unknown");
    check("token " R32
          ", the password authentication_failed ['password', 'password_confirmation']");
    check_with(mask_json, STR("[\"api_key\",\"" R32 "\",{\"a\":\"password\",\"value\":12345}]"));
}

static void other_secrets_in_addresses(void **state)
{
    (void)state;
    check("https://«" R32 "»@example.com/a.git postgres://u:«ab/" R16 "+=»@db/shop");
    check("https://example.com/a?sv=1&sig=«" R32 "%3D»&X-Amz-Signature=«" R64 "»&b=1");
    check("ssh://deploy@example.com http://localhost:8080/" R16 "@2x.png file://C:/" R16 "@a");
}

static void json_members(void **state)
{
    (void)state;
    check("{\"user\":\"me\",\"password\":\"«swordfish»\",\"client_secret\": \"«abcdefgh»\"}");
    check_with(mask_json, STR("{\"password\" : \"«p\\u00e4ss\\\"word»\",\"n\":1}"));
    check_with(mask_json, STR("{\"password\":\"«cut-sho»"));
    check_with(mask_json, STR("{\"password\":12345678,\"secret\":null,\"token\":{\"a\":1}}"));
    check_with(mask_json,
               STR("[\"PASSWORD=\",12345678,\"abcdefgh\",\"PASSWORD='\",12345678,\"'\"]"));
    check_with(mask_json, STR("{\"flag\":\"--password\",\"description\":\"abcdefgh\"}"));
}

static void private_keys(void **state)
{
    (void)state;
    check(PEM_BEGIN "\n«" R64 "»\n«" R32 "+/" R16 "»\n«Zm9vYg==»\n" PEM_END "\n" R64);
    check(PEM_BEGIN "\r\nProc-Type: 4,ENCRYPTED\r\n\r\n«" R64 "»\r\n" PEM_END);
    check("  1\t" PEM_BEGIN "\n  2\t«" R64 "»\n  3\t«Zm9v»\n  4\t" PEM_END);
    check("{\"private_key\": \"" PEM_BEGIN "\\n«" R64 "»\\n«Zm9v»\\n" PEM_END "\\n\"}");
    check_with(mask_json, STR("[\"+" PEM_BEGIN "\",\"«+" R64 "»\",\"«+Zm9v»\",\"+" PEM_END "\"]"));
}

static void private_keys_cut_short(void **state)
{
    (void)state;
    check(PEM_BEGIN "\n«" R64 "»\n«MIIEow»");
    check(PEM_BEGIN "\n«" R64 "»\n«Zm9vYg==»\n");
    check(PEM_BEGIN "\n«MIIEowIBAAKCAQEA»");
    check(PEM_BEGIN "\n«" R64 "»\n«MIIEow»...");
    check(PEM_BEGIN "\n«" R64 "»\n[output cut]\n");
}

/* With no byte to spare, so that the sanitizer sees a read past the end. */
static void text_may_end_anywhere(void **state)
{
    (void)state;
    struct str text =
        STR(PEM_BEGIN "\\n" R32 "\\\\u00\", \"a: x://a:b@c curl -u \\\"a:b token: t = 'sk-" R32
                      "' \"--secret\",\"\\");
    for (size_t len = 1; len <= text.len; len++) {
        char *copy = memcpy(xmalloc(len), text.ptr, len);
        mask_json(copy, len);
        assert_false(mask_json(copy, len));
        free(copy);
    }
}

static void ids_counts_and_paths_stay(void **state)
{
    (void)state;
    check("{\"input_tokens\": 5, \"max_tokens\":\"123456789\", \"token_count\": 12345678}");
    check("{\"session_id\":\"" R32 "\",\"sessionKey\":\"" R32 "\",\"next_page_token\":\"" R32
          "\"}");
    check("{\"key\":\"" R32 "\",\"prompt_cache_key\":\"" R32 "\"} PUBLIC_KEY=" R32);
    check("task-" R32 " task-admin-" R32 " disk-" R32 " sk-learn-compatible-estimator-api");
    check("PWD=/home/me/app PASSWORD=/run/secrets/db private_key: \"~/.ssh/id_ed25519\"");
    check("password_file=hunter2.txt secret_name: \"" R16 "\" PASS=12345 npm_config_user_agent");
    check("http://localhost:8080/a@b http://localhost:80?to=me@b ssh://git@localhost:22/a");
    check("docker run -u 1000:1000 app; ASIAPACIFICREGIONALOFFICE; eyJhIjoxfQ==");
    check("-----BEGIN CERTIFICATE-----\n" R64 "\n-----END CERTIFICATE-----");
}

static void code_and_prose_stay(void **state)
{
    (void)state;
    check("token = next_token()\npassword: string\nsecret: Uint8Array\napi_key: Optional[str]");
    check("def sign(key, private_key: ed25519.Ed25519PrivateKey, secret: \"_RSAPrivateKey\")");
    check("connect(user=user, password=new_password, api_key=config.api_key)");
    check("login(\n    password=hashed\n)\nself.password = password2\nconst apiKey = args[++i];");
    check("PASSWORD=$VAR TOKEN=\"${TOKEN}\" SECRET=$(cat f) api_key: \"{{ key }}\" pwd=%s");
    check("API_KEY=<your-key> API_KEY=your_key_here secret: \"GITHUB_CLIENT_SECRET\"");
    check("if (password == \"abcdefgh\") type = hidden ? \"password\" : \"textarea\"");
    check("url = \"?password=\"+encoded+\"&\"; print(\"password:\", value, \"done\")");
    check("Authorization: Bearer $TOKEN; Bearer authentication; Basic configuration");
    check("Use --password instead. The password: whatever you chose. token: \"identifier\"");
    check("\"password\": \"Enter your password\", postgres://app:${PASSWORD}@db");
    check("if (pem.startsWith(\"" PEM_BEGIN "\")) return parse(pem);");
}

static void check_named(const char *name, const char *marked)
{
    struct buf value = BUF_INIT, expected = BUF_INIT;
    read_case(str_of(marked), &value, &expected);
    assert_int_equal(mask_named_value(str_of(name), value.data, value.len),
                     str_contains(str_of(marked), "«"));
    assert_string_equal(buf_cstr(&value), buf_cstr(&expected));
    buf_release(&value);
    buf_release(&expected);
}

static void named_values(void **state)
{
    (void)state;
    check_named("db.password", "«swordfish»");
    check_named("http.request.header.authorization", "Bearer «abcd1234»");
    check_named("api_key", "sk-«" R32 "»");
    check_named("command", "echo ghp_«" R32 "»");
    check_named("gen_ai.usage.input_tokens", "123456789");
    check_named("gen_ai.token.type", "cacheCreation");
    check_named("session.id", R32);
    check_named("password", "");
}

static void a_cut_after_the_lookahead_hides_nothing(void **state)
{
    (void)state;
    const char *const starts[] = {"secret=\"", "sk-", "Bearer ", PEM_BEGIN "\n"};
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        struct buf text = BUF_INIT;
        buf_add_cstr(&text, starts[i]);
        size_t kept = text.len + 4;
        while (text.len < kept + MASK_LOOKAHEAD)
            buf_add_cstr(&text, R64);
        assert_true(mask_text(text.data, kept + MASK_LOOKAHEAD));
        assert_memory_equal(text.data + kept - 4, "****", 4);
        buf_release(&text);
    }
}

/* Each opening looks a bounded way ahead; one that looked to the end would take minutes here. */
static void repeated_openings_stay_linear(void **state)
{
    (void)state;
    const char *const pieces[] = {
        "token=",     "token=\"", "sk-",     "/eyJ",
        "x://a:",     "\\",       PEM_BEGIN, "cookie:ghp_" R32 "=",
        "<password>", "secret ",  "&sig=",   "://" R16 "@",
    };
    for (size_t i = 0; i < COUNT_OF(pieces); i++) {
        struct buf text = BUF_INIT;
        while (text.len < 256 * 1024)
            buf_add_cstr(&text, pieces[i]);
        buf_add_cstr(&text, "\n\n sk-" R32);
        mask_text(text.data, text.len);
        assert_true(str_ends(buf_str(&text), "****"));
        buf_release(&text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tokens_keep_their_prefix),
        cmocka_unit_test(tokens_are_found_after_any_separator),
        cmocka_unit_test(headers),
        cmocka_unit_test(passwords_in_addresses),
        cmocka_unit_test(assignments),
        cmocka_unit_test(names_with_a_variant),
        cmocka_unit_test(values_beside_their_name),
        cmocka_unit_test(other_secrets_in_addresses),
        cmocka_unit_test(json_members),
        cmocka_unit_test(private_keys),
        cmocka_unit_test(private_keys_cut_short),
        cmocka_unit_test(text_may_end_anywhere),
        cmocka_unit_test(ids_counts_and_paths_stay),
        cmocka_unit_test(code_and_prose_stay),
        cmocka_unit_test(named_values),
        cmocka_unit_test(a_cut_after_the_lookahead_hides_nothing),
        cmocka_unit_test(repeated_openings_stay_linear),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

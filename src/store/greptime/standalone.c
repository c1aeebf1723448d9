#include "standalone.h"

#include "tma1/base/fs.h"
#include "tma1/store/credentials.h"
#include "tma1/store/guard.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CONFIG_FILE "config/standalone.toml"
#define CONFIG_MAX_BYTES ((size_t)1024 * 1024)
#define VERSION_MARK "# tma1-config-version: "
#define CURRENT_VERSION 3

/* Values that earlier versions of the file set too low. */
static const struct upgrade {
    int version;
    const char *key;
    const char *old_value;
    const char *new_value;
} upgrades[] = {
    {2, "memory_pool_size", "\"128MB\"", "\"512MB\""},
    {2, "scan_memory_limit", "\"128MB\"", "\"512MB\""},
    {3, "experimental_compaction_memory_limit", "\"64MB\"", "\"512MB\""},
};

static const char laptop_configuration[] =
    "# GreptimeDB, sized for a laptop. This file is yours: tma1 never replaces what you change.\n"
    "# Addresses, the data directory and the users file come from the command line.\n"
    "enable_telemetry = false\n"
    "max_in_flight_write_bytes = \"64MB\"\n"
    "init_regions_parallelism = 2\n"
    "\n[runtime]\n"
    "global_rt_size = 2\n"
    "compact_rt_size = 1\n"
    "\n[http]\n"
    "enable_cors = false\n"
    "timeout = \"60s\"\n"
    "\n[mysql]\nenable = true\n"
    "\n[postgres]\nenable = false\n"
    "\n[opentsdb]\nenable = false\n"
    "\n[influxdb]\nenable = false\n"
    "\n[jaeger]\nenable = false\n"
    "\n[prom_store]\n"
    "enable = true\n"
    "with_metric_engine = true\n"
    "\n[wal]\n"
    "file_size = \"32MB\"\n"
    "purge_threshold = \"256MB\"\n"
    "\n[flow]\n"
    "num_workers = 1\n"
    "\n[query]\n"
    "parallelism = 2\n"
    "memory_pool_size = \"512MB\"\n"
    "\n[[region_engine]]\n"
    "[region_engine.mito]\n"
    "num_workers = 2\n"
    "max_background_flushes = 1\n"
    "max_background_compactions = 1\n"
    "max_background_purges = 1\n"
    "global_write_buffer_size = \"64MB\"\n"
    "global_write_buffer_reject_size = \"128MB\"\n"
    "sst_meta_cache_size = \"16MB\"\n"
    "vector_cache_size = \"32MB\"\n"
    "page_cache_size = \"64MB\"\n"
    "selector_result_cache_size = \"16MB\"\n"
    "range_result_cache_size = \"16MB\"\n"
    "prefilter_result_cache_size = \"16MB\"\n"
    "manifest_cache_size = \"32MB\"\n"
    "scan_memory_limit = \"512MB\"\n"
    "experimental_compaction_memory_limit = \"512MB\"\n"
    "\n[region_engine.mito.index]\n"
    "metadata_cache_size = \"16MB\"\n"
    "content_cache_size = \"16MB\"\n"
    "result_cache_size = \"16MB\"\n"
    "\n[[region_engine]]\n"
    "[region_engine.file]\n"
    "\n[logging]\n"
    "level = \"warn\"\n"
    "append_stdout = false\n"
    "max_log_files = 168\n"
    "\n[slow_query]\n"
    "enable = false\n"
    "\n[memory]\n"
    "enable_heap_profiling = false\n";

/* Takes the line that gives the version, if any, off the text. */
static int64_t take_version(struct str *text)
{
    *text = str_skip_bom(*text);
    int64_t version = 1;
    struct str line;
    if (str_starts(*text, VERSION_MARK) && str_split(text, '\n', &line))
        str_to_int(str_trim(str_skip(line, strlen(VERSION_MARK))), &version);
    return version;
}

static void add_upgraded_line(struct buf *out, struct str line, int64_t version)
{
    struct str value = line, key = STR_EMPTY;
    str_split(&value, '=', &key);
    value = str_trim(value);
    for (size_t i = 0; i < COUNT_OF(upgrades); i++) {
        const struct upgrade *upgrade = &upgrades[i];
        if (upgrade->version > version && str_is(str_trim(key), upgrade->key) &&
            str_starts(value, upgrade->old_value)) {
            size_t start = (size_t)(value.ptr - line.ptr);
            buf_add_str(out, str_head(line, start));
            buf_add_cstr(out, upgrade->new_value);
            line = str_skip(line, start + strlen(upgrade->old_value));
            break;
        }
    }
    buf_add_str(out, line);
    buf_add_char(out, '\n');
}

static int write_configuration(const char *path, struct str text, int64_t version,
                               struct error *err)
{
    struct buf out = BUF_INIT;
    buf_printf(&out, VERSION_MARK "%d\n", CURRENT_VERSION);
    struct str line;
    while (str_split(&text, '\n', &line))
        add_upgraded_line(&out, line, version);
    int rc = fs_make_parent(path, err);
    if (rc == 0)
        rc = fs_replace_file(path, buf_str(&out), err);
    buf_release(&out);
    return rc;
}

static int ensure_configuration(const char *path, struct error *err)
{
    struct buf file = BUF_INIT;
    int rc = fs_read_file(path, CONFIG_MAX_BYTES, &file, err);
    struct str text = buf_str(&file);
    int64_t version = take_version(&text);
    if (rc < 0 && err->code == ENOENT)
        rc = write_configuration(path, str_of(laptop_configuration), CURRENT_VERSION, err);
    else if (rc == 0 && version < CURRENT_VERSION)
        rc = write_configuration(path, text, version, err);
    buf_release(&file);
    return rc;
}

int standalone_prepare(struct launch *launch, const struct config *config, const char *binary,
                       struct error *err)
{
    launch_add(launch, GUARD_FLAG);
    launch_add(launch, "%s", binary);
    launch_add(launch, "standalone");
    launch_add(launch, "start");
    launch_add(launch, "--data-home");
    launch_add(launch, "%s/" LAUNCH_DATA_HOME, config->data_dir);
    if (!config->store_auth_off) {
        launch_add(launch, "--user-provider");
        launch_add(launch, "static_user_provider:file:%s/" CREDENTIALS_FILE, config->data_dir);
    }
    /* With a free HTTP port the others are free ones too, so that any number can run at once. */
    bool any_ports = config->store_port == 0;
    launch_add_port(launch, "--http-addr", "TMA1_GREPTIMEDB_HTTP_PORT", config->store_port);
    launch_add_port(launch, "--rpc-bind-addr", "TMA1_GREPTIMEDB_GRPC_PORT",
                    any_ports ? 0 : config->greptime.grpc_port);
    launch_add_port(launch, "--mysql-addr", "TMA1_GREPTIMEDB_MYSQL_PORT",
                    any_ports ? 0 : config->greptime.mysql_port);

    char *path = config_path(config, CONFIG_FILE);
    launch_add(launch, "-c");
    launch_add(launch, "%s", path);
    int rc = ensure_configuration(path, err);
    free(path);
    return rc;
}

bool standalone_has_data(const struct config *config)
{
    char *path = config_path(config, LAUNCH_DATA_HOME "/metadata");
    bool found = access(path, F_OK) == 0;
    free(path);
    return found;
}

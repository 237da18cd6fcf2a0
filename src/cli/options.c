#include "cli/options.h"

#include <ctype.h>
#include <getopt.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#define LEAST_MEMORY (1 * MIB)

const char options_help[] =
    "Usage: mpirun -n RANKS usql-mpi [OPTION]... SCRIPT\n"
    "  or:  usql-mpi [OPTION]... SCRIPT\n"
    "  or:  usql-mpi [OPTION]... --lsp\n"
    "Run a U-SQL or Data Accelerator script on all ranks, or on one with no launcher.\n"
    "\n"
    "  --data-root DIR     where the script's paths lie (default: $USQL_DATA_ROOT, else .)\n"
    "  --param NAME=VALUE  set DECLARE EXTERNAL @NAME; may be repeated\n"
    "  --mount PREFIX=DIR  serve paths that begin with PREFIX, such as D: or adl://account, from DIR\n"
    "  --flow FILE         the input and the sinks of a script that starts with --DataXQuery--\n"
    "  --check             compile only\n"
    "  --explain           print the stages, shuffles and extents; run nothing\n"
    "  --memory SIZE       memory for each rank, as in 512M or 4G (default: a share of the node's)\n"
    "  --temp-dir DIR      where rows go that do not fit in memory (default: $TMPDIR, else /var/tmp)\n"
    "  --extent-size SIZE  the size of the parts that input files are read in\n"
    "  --compress LEVEL    the zstd level of shuffles, or off (default: to suit the link)\n"
    "  --stats FILE        write figures for each stage and rank, as JSON\n"
    "  --report FILE       write the job's graph and timeline, as one HTML page\n"
    "  --checkpoint DIR    keep finished stages in DIR, and go on from them when the job is run again\n"
    "  --reference FILE    a .dll for C# to use, or any other file for it to read; may be repeated\n"
    "  --debug             build SCRIPT.cs unoptimised, and wait for a .NET debugger to attach\n"
    "  --lsp               serve the Language Server Protocol on standard input and output\n"
    "  --quiet             print nothing but errors\n"
    "  --help, --version\n"
    "\n"
    "Exit status: 0 done; 1 the job failed while running; 2 bad usage, or the script does not compile.\n";

enum {
    DATA_ROOT = 256,
    PARAM,
    MOUNT,
    FLOW,
    CHECK,
    EXPLAIN,
    MEMORY,
    TEMP_DIR,
    EXTENT_SIZE,
    COMPRESS,
    STATS,
    REPORT,
    CHECKPOINT,
    REFERENCE,
    DEBUG,
    LSP,
    QUIET,
    HELP,
    VERSION
};

static const struct option long_options[] = {
    {"data-root", required_argument, NULL, DATA_ROOT},
    {"param", required_argument, NULL, PARAM},
    {"mount", required_argument, NULL, MOUNT},
    {"flow", required_argument, NULL, FLOW},
    {"temp-dir", required_argument, NULL, TEMP_DIR},
    {"check", no_argument, NULL, CHECK},
    {"explain", no_argument, NULL, EXPLAIN},
    {"memory", required_argument, NULL, MEMORY},
    {"extent-size", required_argument, NULL, EXTENT_SIZE},
    {"compress", required_argument, NULL, COMPRESS},
    {"stats", required_argument, NULL, STATS},
    {"report", required_argument, NULL, REPORT},
    {"checkpoint", required_argument, NULL, CHECKPOINT},
    {"reference", required_argument, NULL, REFERENCE},
    {"debug", no_argument, NULL, DEBUG},
    {"lsp", no_argument, NULL, LSP},
    {"quiet", no_argument, NULL, QUIET},
    {"help", no_argument, NULL, HELP},
    {"version", no_argument, NULL, VERSION},
    {0},
};

/* A number of bytes, or of K, M, G or T in powers of 1024, with B or iB after it if one likes. */
static Status parse_size(const char *option, const char *text, uint64_t least, uint64_t *size) {
    static const char units[] = "KMGT";
    char *rest;
    double bytes = strtod(text, &rest);
    const char *unit = *rest ? strchr(units, toupper((uint8_t)*rest)) : NULL;
    if (unit) bytes *= (double)((uint64_t)1 << 10 * (unit - units + 1));
    rest += unit != NULL;
    bool ends_well = !*rest || strcasecmp(rest, "B") == 0 || (unit && strcasecmp(rest, "iB") == 0);
    if (!isdigit((uint8_t)*text) || !ends_well || bytes > 0x1p60)
        return compile_error(0, "%s needs a size such as 512M or 4G, not '%s'", option, text);
    if (bytes < (double)least)
        return compile_error(0, "%s must be at least %s, not '%s'", option, least > 1 ? "1M" : "1", text);
    *size = (uint64_t)bytes;
    return STATUS_OK;
}

static Status parse_compression(const char *text, ClusterOptions *cluster) {
    cluster->compresses = strcmp(text, "off") != 0;
    if (!cluster->compresses) return STATUS_OK;
    char *rest;
    long level = strtol(text, &rest, 10);
    if (rest == text || *rest || level != (int)level || !cluster_has_compression_level((int)level))
        return compile_error(0, "--compress needs off or a zstd level, such as -5 or 3, not '%s'", text);
    cluster->has_level = true;
    cluster->level = (int)level;
    return STATUS_OK;
}

static Status parse_mount(const char *text, Arena *arena, Options *options) {
    const char *equals = strchr(text, '=');
    if (!equals || equals == text || !equals[1])
        return compile_error(0, "--mount needs PREFIX=DIR, such as D:=/data, not '%s'", text);
    ARENA_PUSH(arena, options->mounts, options->mount_count,
               (Mount){arena_text(arena, text, equals - text), equals + 1});
    return STATUS_OK;
}

static Status apply_option(int option, const char *written, Arena *arena, Options *options) {
    switch (option) {
    case DATA_ROOT: options->data_root = optarg; break;
    case PARAM: ARENA_PUSH(arena, options->params, options->param_count, optarg); break;
    case MOUNT: return parse_mount(optarg, arena, options);
    case FLOW: options->flow = optarg; break;
    case TEMP_DIR: options->cluster.temp_folder = optarg; break;
    case CHECK: options->action = MAX(options->action, ACTION_CHECK); break;
    case EXPLAIN: options->action = MAX(options->action, ACTION_EXPLAIN); break;
    case LSP: options->action = MAX(options->action, ACTION_LSP); break;
    case HELP: options->action = ACTION_HELP; break;
    case VERSION: options->action = ACTION_VERSION; break;
    case STATS: options->stats_path = optarg; break;
    case REPORT: options->report_path = optarg; break;
    case CHECKPOINT: options->checkpoint = optarg; break;
    case REFERENCE:
        if (access(optarg, R_OK) != 0) return status_as(system_error("read", optarg), ERROR_COMPILE);
        ARENA_PUSH(arena, options->references, options->reference_count, optarg);
        break;
    case DEBUG: options->debug = true; break;
    case QUIET: options->quiet = true; break;
    case MEMORY: return parse_size("--memory", optarg, LEAST_MEMORY, &options->cluster.memory);
    case EXTENT_SIZE: return parse_size("--extent-size", optarg, 1, &options->extent_size);
    case COMPRESS: return parse_compression(optarg, &options->cluster);
    case ':': return compile_error(0, "%s needs a value", written);
    default:
        if (optopt > 0 && optopt < DATA_ROOT) return compile_error(0, "unknown option '-%c'", optopt);
        return compile_error(0, "unknown option '%s'", written);
    }
    return STATUS_OK;
}

static Status parse_arguments(int argc, char **argv, Arena *arena, Options *options) {
    for (int option; (option = getopt_long(argc, argv, ":", long_options, NULL)) != -1;)
        TRY(apply_option(option, argv[optind - 1], arena, options));
    if (options->action >= ACTION_HELP) return STATUS_OK;
    if (options->action == ACTION_LSP)
        return optind == argc ? STATUS_OK : compile_error(0, "--lsp takes no script: the editor sends them");
    if (!options->data_root) options->data_root = ".";
    if (optind == argc) return compile_error(0, "no script was given");
    if (optind + 1 < argc)
        return compile_error(0, "one script at a time: '%s' is a second", argv[optind + 1]);
    options->script = argv[optind];
    return STATUS_OK;
}

Status options_parse(int argc, char **argv, Arena *arena, Options *options) {
    const char *data_root = getenv("USQL_DATA_ROOT");
    *options = (Options){.data_root = data_root && *data_root ? data_root : NULL, .cluster.compresses = true};
    return status_hint(parse_arguments(argc, argv, arena, options), "see usql-mpi --help");
}

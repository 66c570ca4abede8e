/* The command line. */
#pragma once

#include "hazelcast.h"
#include "text_protocols.h"

static const char USAGE[] =
    "usage: gridload --port N [options]           (always connects to 127.0.0.1)\n"
    "  --protocol P    hazelcast (default), resp, memcached or memcached-meta\n"
    "  --cluster NAME  Hazelcast cluster name (dev)\n"
    "  --map NAME      Hazelcast map name (load)\n"
    "  --put           write with Map.Put and check the old value, not Map.Set (Hazelcast)\n"
    "  --conns N       connections (1)\n"
    "  --depth N       requests in flight per connection (1)\n"
    "  --keys N        distinct 16-byte string keys (1000000)\n"
    "  --value N[-M]   value bytes, fixed or spread evenly over the keys (100; at least 8)\n"
    "  --gets R        share of gets, 0 to 1 (0.5)\n"
    "  --deletes R     share of the writes that delete, 0 to 1 (0; Hazelcast)\n"
    "  --zipf THETA    Zipf key choice, 0 < THETA < 1, such as 0.99 (default: uniform)\n"
    "  --shift N       with --zipf: make other keys the hot ones (0)\n"
    "  --json          values are like JSON and compress; otherwise they are noise\n"
    "  --maps N        spread the keys over so many maps (1; Hazelcast)\n"
    "  --rate N        open loop: N requests a second, each timed from when it was due\n"
    "  --grow-from N   with --rate: N keys are stored; each write adds the next, up to --keys\n"
    "  --parts-of N    also print the latency of every N replies\n"
    "  --ttl S         writes expire after so many seconds (0: never; not for memcached)\n"
    "  --hold S        keep the connections open for so long after printing the result (0)\n"
    "  --fill-misses   a get that finds nothing is followed by a set of its key, as in a cache\n"
    "  --read-back     only read every key once, in order\n"
    "  --partitions L  use only the keys of these partitions, such as 0,5,7 (Hazelcast)\n"
    "  --preload       only write every key once, in order\n"
    "  --warmup S      unmeasured seconds first (0)\n"
    "  --duration S    measured seconds (10; for --preload a time limit, 600)\n"
    "  --ops N         stop after this many measured requests (1000000000)\n"
    "  --seed N        seed of the request sequence (1)\n"
    "  --pid N         server process: report its CPU time and RSS\n"
    "  --no-misses     fail if a get finds nothing\n"
    "exit: 0 fine, 1 wrong value, error reply or forbidden miss, 2 usage,\n"
    "      3 connection, protocol or time-limit failure\n";

static const Protocol PROTOCOLS[] = {
    {"hazelcast", false, hz_handshake, hz_encode, hz_decode},
    {"resp", true, NULL, resp_encode, resp_decode},
    {"memcached", true, NULL, memcached_encode, memcached_decode},
    {"memcached-meta", true, NULL, meta_encode, meta_decode},
};

static double number(const char *name, const char *text, double min, double max) {
    char *end;
    double v = strtod(text, &end);
    if (end == text || *end || !(v >= min && v <= max))
        die(EXIT_USAGE, "--%s takes a number from %.10g to %.10g", name, min, max);
    return v;
}

static void parse_options(int argc, char **argv) {
    static const struct option OPTIONS[] = {
        {"protocol", 1, 0, 'P'},   {"port", 1, 0, 'p'},  {"cluster", 1, 0, 'C'},     {"map", 1, 0, 'm'},
        {"put", 0, 0, 'u'},        {"conns", 1, 0, 'c'}, {"depth", 1, 0, 'd'},       {"keys", 1, 0, 'k'},
        {"value", 1, 0, 'v'},      {"gets", 1, 0, 'g'},  {"zipf", 1, 0, 'z'},        {"preload", 0, 0, 'l'},
        {"warmup", 1, 0, 'w'},     {"ops", 1, 0, 'n'},   {"duration", 1, 0, 't'},    {"seed", 1, 0, 's'},
        {"pid", 1, 0, 'i'},        {"help", 0, 0, 'h'},  {"no-misses", 0, 0, 'M'},   {"deletes", 1, 0, 'D'},
        {"partitions", 1, 0, 'T'}, {"shift", 1, 0, 'S'}, {"json", 0, 0, 'j'},        {"rate", 1, 0, 'r'},
        {"read-back", 0, 0, 'b'},  {"maps", 1, 0, 'N'},  {"grow-from", 1, 0, 'G'},   {"parts-of", 1, 0, 'O'},
        {"ttl", 1, 0, 'L'},        {"hold", 1, 0, 'H'},  {"fill-misses", 0, 0, 'F'}, {0}};
    const char *protocol = "hazelcast";
    for (int c, index = 0; (c = getopt_long(argc, argv, "", OPTIONS, &index)) != -1;) {
        const char *name = OPTIONS[index].name;
        switch (c) {
            case 'P':
                protocol = optarg;
                break;
            case 'C':
                opt.cluster = optarg;
                break;
            case 'm':
                opt.map = optarg;
                break;
            case 'u':
                opt.put = true;
                break;
            case 'l':
                opt.preload = true;
                break;
            case 'b':
                opt.preload = opt.read_back = true;
                break;
            case 'F':
                opt.fill_misses = true;
                break;
            case 'j':
                opt.json = true;
                break;
            case 'S':
                opt.shift = number(name, optarg, 0, 2e9);
                break;
            case 'N':
                opt.maps = number(name, optarg, 1, 16000);
                break;
            case 'r':
                opt.rate = number(name, optarg, 1, 1e8);
                break;
            case 'G':
                opt.grow_from = number(name, optarg, 1, 2e9);
                break;
            case 'O':
                opt.parts_of = number(name, optarg, 1, 1e12);
                break;
            case 'L':
                opt.ttl = number(name, optarg, 0, 1e6);
                break;
            case 'H':
                opt.hold = number(name, optarg, 0, 3600);
                break;
            case 'M':
                opt.no_misses = true;
                break;
            case 'p':
                opt.port = number(name, optarg, 1, 65535);
                break;
            case 'c':
                opt.conns = number(name, optarg, 1, 20000);
                break;
            case 'd':
                opt.depth = number(name, optarg, 1, 65536);
                break;
            case 'k':
                opt.keys = number(name, optarg, 1, 2e9);
                break;
            case 'g':
                opt.gets = number(name, optarg, 0, 1);
                break;
            case 'T':
                opt.some_partitions = true;
                for (char *id; (id = strsep(&optarg, ","));)
                    wanted_partition[(int) number(name, id, 0, MAX_PARTITIONS - 1)] = true;
                break;
            case 'D':
                opt.deletes = number(name, optarg, 0, 1);
                break;
            case 'z':
                opt.zipf = number(name, optarg, 0.01, 0.999);
                break;
            case 'w':
                opt.warmup = number(name, optarg, 0, 3600);
                break;
            case 't':
                opt.duration = number(name, optarg, 0.01, 86400);
                break;
            case 'n':
                opt.ops = number(name, optarg, 1, 1e12);
                break;
            case 's':
                opt.seed = number(name, optarg, 0, 1e15);
                break;
            case 'i':
                opt.pid = number(name, optarg, 1, INT32_MAX);
                break;
            case 'v': {
                char *dash = strchr(optarg, '-');
                if (dash) *dash = '\0';
                opt.value_min = number(name, optarg, MIN_VALUE, MAX_VALUE);
                opt.value_max = dash ? number(name, dash + 1, opt.value_min, MAX_VALUE) : opt.value_min;
                break;
            }
            case 'h':
                fputs(USAGE, stdout);
                exit(0);
            default:
                fputs(USAGE, stderr);
                exit(EXIT_USAGE);
        }
    }
    for (size_t i = 0; i < sizeof PROTOCOLS / sizeof *PROTOCOLS; i++)
        if (!strcmp(protocol, PROTOCOLS[i].name)) opt.protocol = &PROTOCOLS[i];
    if (!opt.protocol) die(EXIT_USAGE, "unknown protocol \"%s\"", protocol);
    if (optind < argc) die(EXIT_USAGE, "unexpected argument \"%s\"", argv[optind]);
    if (!opt.port) die(EXIT_USAGE, "--port is required; see --help");
    if ((opt.put || opt.deletes || opt.some_partitions) && opt.protocol->encode != hz_encode)
        die(EXIT_USAGE, "--put, --deletes and --partitions are for hazelcast only");
    if (opt.preload && opt.some_partitions) die(EXIT_USAGE, "--preload takes no --partitions");
    if (opt.ttl && starts(protocol, strlen(protocol), "memcached")) die(EXIT_USAGE, "--ttl is not for memcached");
    if (opt.grow_from && (!opt.rate || opt.preload || opt.warmup || opt.grow_from >= opt.keys))
        die(EXIT_USAGE, "--grow-from needs --rate and more --keys, and takes no --preload or --warmup");
    if (!opt.duration) opt.duration = opt.preload ? 600 : 10;
}

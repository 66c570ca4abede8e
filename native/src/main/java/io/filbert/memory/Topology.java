package io.filbert.memory;

import static io.filbert.memory.PageHeap.ANY_NODE;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** The machine's NUMA nodes and DAX mounts, as sysfs and procfs describe them. Public API. Immutable. */
public final class Topology {
    private static final int LOCAL_DISTANCE = 10;
    private static final int REMOTE_DISTANCE = 20;
    private static final String NODES = "sys/devices/system/node/";
    private static final Pattern OCTAL_ESCAPE = Pattern.compile("\\\\([0-7]{3})");

    /** A NUMA node. Its free memory is that of the moment when the topology was read. */
    public record Node(int id, CpuSet cpus, long totalBytes, long freeBytes) {}

    /** A file system mounted with DAX. Its node is {@link PageHeap#ANY_NODE} where the kernel names none. */
    public record DaxMount(Path path, String device, String fileSystem, int numaNode) {}

    private final Path root;
    private final List<Node> nodes;
    /** By the positions of both nodes in {@link #nodes}. A row may be short. */
    private final int[][] distances;

    private final int[] nodeOfCpu;

    private Topology(Path root, List<Node> nodes, int[][] distances) {
        this.root = root;
        this.nodes = List.copyOf(nodes);
        this.distances = distances;
        int lastCpu = nodes.stream().flatMapToInt(n -> n.cpus().stream()).max().orElse(0);
        nodeOfCpu = new int[lastCpu + 1];
        Arrays.fill(nodeOfCpu, ANY_NODE);
        for (Node node : nodes) {
            node.cpus().stream().forEach(cpu -> nodeOfCpu[cpu] = node.id());
        }
    }

    /** Reads this machine's topology. */
    public static Topology detect() {
        return read(Path.of("/"));
    }

    /** Reads {@code sys} and {@code proc} below the root. A kernel without NUMA has the one node 0. */
    public static Topology read(Path root) {
        int[] ids = CpuSet.parse(text(root.resolve(NODES + "online"))).stream().toArray();
        if (ids.length == 0) {
            return new Topology(root, List.of(wholeMachine(root)), new int[][] {{LOCAL_DISTANCE}});
        }
        List<Node> nodes = new ArrayList<>();
        int[][] distances = new int[ids.length][];
        for (int i = 0; i < ids.length; i++) {
            Path directory = root.resolve(NODES + "node" + ids[i]);
            String memory = text(directory.resolve("meminfo"));
            CpuSet cpus = CpuSet.parse(text(directory.resolve("cpulist")));
            nodes.add(new Node(ids[i], cpus, bytes(memory, "MemTotal:"), bytes(memory, "MemFree:")));
            distances[i] = Arrays.stream(text(directory.resolve("distance")).split(" ", -1))
                    .filter(word -> !word.isEmpty())
                    .mapToInt(Integer::parseInt)
                    .toArray();
        }
        return new Topology(root, nodes, distances);
    }

    /** All online nodes, by ascending id. */
    public List<Node> nodes() {
        return nodes;
    }

    /** The nodes with CPUs: the sockets, or their parts. */
    public List<Node> cpuNodes() {
        return nodes.stream().filter(node -> !node.cpus().isEmpty()).toList();
    }

    /** The nodes with memory and no CPUs: KMEM-DAX and CXL memory. */
    public List<Node> cpuLessNodes() {
        return nodes.stream()
                .filter(node -> node.cpus().isEmpty() && node.totalBytes() > 0)
                .toList();
    }

    public Optional<Node> node(int id) {
        return nodes.stream().filter(node -> node.id() == id).findFirst();
    }

    /** The CPU's node, or {@link PageHeap#ANY_NODE}. */
    public int nodeOfCpu(int cpu) {
        return cpu >= 0 && cpu < nodeOfCpu.length ? nodeOfCpu[cpu] : ANY_NODE;
    }

    /** The firmware's relative distance, 10 within a node. An unknown node is farther than any other. */
    public int distance(int fromNode, int toNode) {
        int from = position(fromNode);
        int to = position(toNode);
        if (from < 0 || to < 0) {
            return Integer.MAX_VALUE;
        }
        if (to < distances[from].length) {
            return distances[from][to];
        }
        return from == to ? LOCAL_DISTANCE : REMOTE_DISTANCE;
    }

    /** The socket to which a node belongs: the nearest node with CPUs, or {@link PageHeap#ANY_NODE}. */
    public int nearestCpuNode(int node) {
        if (position(node) < 0) {
            return ANY_NODE;
        }
        return cpuNodes().stream()
                .map(Node::id)
                .min(Comparator.comparingInt(id -> distance(id, node)))
                .orElse(ANY_NODE);
    }

    /** The file systems that are mounted with DAX now. */
    public List<DaxMount> daxMounts() {
        List<DaxMount> mounts = new ArrayList<>();
        for (String line : text(root.resolve("proc/self/mountinfo")).lines().toList()) {
            // id parent major:minor root path options [tags...] - type device options
            List<String> fields = List.of(line.split(" ", -1));
            int dash = fields.indexOf("-");
            if (dash < 6 || dash + 3 >= fields.size()) {
                continue;
            }
            List<String> options = List.of(fields.get(dash + 3).split(",", -1));
            if (options.contains("dax") || options.contains("dax=always")) {
                mounts.add(new DaxMount(
                        Path.of(unescape(fields.get(4))),
                        unescape(fields.get(dash + 2)),
                        fields.get(dash + 1),
                        nodeOfDevice(fields.get(2))));
            }
        }
        return List.copyOf(mounts);
    }

    /** The node of the device under a directory, or {@link PageHeap#ANY_NODE}, as for LVM and RAID. */
    public int nodeOfDirectory(Path directory) {
        return nodeOfDevice(deviceOf(directory));
    }

    /** The {@code major:minor} of the file system that holds the path, or empty text. */
    static String deviceOf(Path path) {
        try {
            long device = (Long) Files.getAttribute(path, "unix:dev");
            long major = ((device >>> 8) & 0xfff) | ((device >>> 32) & 0xfffff000L);
            long minor = (device & 0xff) | ((device >>> 12) & 0xffffff00L);
            return major + ":" + minor;
        } catch (IOException e) {
            return "";
        }
    }

    /** The node's free memory now. */
    long freeBytesNow(int node) {
        return bytes(text(root.resolve(NODES + "node" + node + "/meminfo")), "MemFree:");
    }

    private int nodeOfDevice(String majorAndMinor) {
        Path block = root.resolve("sys/dev/block/" + majorAndMinor);
        // A partition is a subdirectory of its disk.
        Path disk = Files.exists(block.resolve("partition")) ? block.resolve("..") : block;
        String node = text(disk.resolve("device/numa_node"));
        return node.isEmpty() || position(Integer.parseInt(node)) < 0 ? ANY_NODE : Integer.parseInt(node);
    }

    private int position(int node) {
        for (int i = 0; i < nodes.size(); i++) {
            if (nodes.get(i).id() == node) {
                return i;
            }
        }
        return -1;
    }

    private static Node wholeMachine(Path root) {
        CpuSet cpus = CpuSet.parse(text(root.resolve("sys/devices/system/cpu/online")));
        if (cpus.isEmpty()) {
            cpus = CpuSet.of(IntStream.range(0, Runtime.getRuntime().availableProcessors())
                    .toArray());
        }
        String memory = text(root.resolve("proc/meminfo"));
        return new Node(0, cpus, bytes(memory, "MemTotal:"), bytes(memory, "MemFree:"));
    }

    private static long bytes(String meminfo, String label) {
        int start = meminfo.indexOf(label);
        int end = meminfo.indexOf("kB", start);
        if (start < 0 || end < 0) {
            return 0;
        }
        return Long.parseLong(meminfo.substring(start + label.length(), end).strip()) * Units.KIB;
    }

    private static String unescape(String field) {
        return OCTAL_ESCAPE
                .matcher(field)
                .replaceAll(code -> Matcher.quoteReplacement(Character.toString(Integer.parseInt(code.group(1), 8))));
    }

    /** Which files exist depends on the kernel and the container, so a missing one reads as empty. */
    private static String text(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            return new String(in.readAllBytes(), UTF_8).strip();
        } catch (IOException e) {
            return "";
        }
    }
}

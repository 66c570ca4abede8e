package io.filbert.memory;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Writes the parts of sysfs that {@link Topology} reads. */
record FakeMachine(Path root) {
    /** Two sockets of four CPUs, each with a CPU-less node. */
    static FakeMachine twoSockets(Path root) throws IOException {
        FakeMachine machine = new FakeMachine(root);
        machine.write("sys/devices/system/node/online", "0-3");
        machine.node(0, "0-3", 1024, "10 21 17 28");
        machine.node(1, "4-7", 1024, "21 10 28 17");
        machine.node(2, "", 512, "17 28 10 28");
        machine.node(3, "", 512, "28 17 28 10");
        return machine;
    }

    void node(int id, String cpus, long mebibytes, String distances) throws IOException {
        String directory = "sys/devices/system/node/node" + id + "/";
        write(directory + "cpulist", cpus);
        write(directory + "distance", distances);
        write(
                directory + "meminfo",
                "Node %d MemTotal:   %d kB\nNode %d MemFree:   %d kB"
                        .formatted(id, mebibytes * 1024, id, mebibytes * 512));
    }

    void putOnNode(Path directory, int node) throws IOException {
        write("sys/dev/block/" + Topology.deviceOf(directory) + "/device/numa_node", Integer.toString(node));
    }

    void write(String file, String text) throws IOException {
        Files.createDirectories(root.resolve(file).getParent());
        Files.writeString(root.resolve(file), text + "\n");
    }

    Topology topology() {
        return Topology.read(root);
    }
}

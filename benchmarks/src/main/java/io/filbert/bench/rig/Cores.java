package io.filbert.bench.rig;

import io.filbert.memory.Affinity;
import io.filbert.memory.CpuSet;
import java.io.IOException;

/** Where a server and its load run. An empty set pins nothing. */
public record Cores(CpuSet server, CpuSet generator) {
    public static Cores oneEach() throws IOException {
        int[] cpus = atLeastTwo();
        return new Cores(CpuSet.of(cpus[0]), CpuSet.of(cpus[1]));
    }

    /** Two CPUs for the server. The load has the others if there are any, and else shares those two. */
    public static Cores twoForServer() throws IOException {
        int[] cpus = atLeastTwo();
        CpuSet server = CpuSet.of(cpus[0], cpus[1]);
        return new Cores(server, Affinity.allowedCpus().minus(server));
    }

    private static int[] atLeastTwo() throws IOException {
        int[] cpus = Affinity.allowedCpus().stream().toArray();
        if (cpus.length < 2) {
            throw new IOException("this suite needs two CPUs");
        }
        return cpus;
    }
}

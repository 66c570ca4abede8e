package io.filbert.server;

import static io.filbert.server.config.Sizes.rounded;

import io.filbert.memory.NativeLibrary;
import io.filbert.server.config.MemberConfig;
import io.filbert.server.sizing.MemoryBudget;
import io.filbert.server.sizing.ProcessMemory;

/** A member's {@link MemoryBudget}, in words for its operator. */
public final class MemoryPlan {
    private MemoryPlan() {}

    /** Throws {@link StartupException} if the member could be killed for using what it is configured to use. */
    public static void check(MemberConfig config) {
        MemoryBudget budget = config.memoryBudget();
        ProcessMemory process = budget.process();
        long missingDirectBytes = MemoryBudget.MIN_TRANSIT_BYTES - process.directBytesBeside(budget.storeBytes());
        if (missingDirectBytes > 0) {
            throw new StartupException("This member needs -XX:MaxDirectMemorySize="
                    + (((process.directBytes() + missingDirectBytes) >> 20) / 3 + 1) * 4 + "m"
                    + (NativeLibrary.isLoaded()
                            ? " for its buffers"
                            : " or a lower native-memory.capacity, since it keeps its entries in direct buffers. "
                                    + NativeLibrary.obstacle()));
        }
        long missingBytes = MemoryBudget.MIN_TRANSIT_BYTES - budget.leftBytes();
        if (missingBytes > 0) {
            throw new StartupException("This member needs " + rounded(process.totalBytes() + missingBytes)
                    + " of memory and has " + rounded(process.totalBytes()) + ": "
                    + rounded(budget.storeBytes()) + " for the store, "
                    + rounded(process.heapBytes()) + " for the Java heap, "
                    + rounded(process.jvmBytes()) + " for the JVM, "
                    + rounded(budget.workers() * MemoryBudget.WORKER_BYTES) + " for workers and "
                    + rounded(MemoryBudget.MIN_TRANSIT_BYTES) + " for buffers. "
                    + "Give it more memory, or lower the capacities under native-memory");
        }
    }

    public static String describeLimits(MemberConfig config) {
        MemoryBudget budget = config.memoryBudget();
        return "values of " + rounded(budget.maxValueBytes()) + ", results of " + rounded(budget.maxReplyBytes()) + ", "
                + config.maxMaps() + " maps and " + config.maxConnections() + " connections, in "
                + rounded(budget.process().totalBytes()) + " of memory";
    }
}

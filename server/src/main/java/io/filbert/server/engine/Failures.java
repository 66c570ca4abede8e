package io.filbert.server.engine;

import io.filbert.catalog.ObjectName;
import io.filbert.catalog.Protection;
import io.filbert.cluster.port.Routing;
import io.filbert.cluster.table.Outage;
import io.filbert.failure.Fatal;
import io.filbert.failure.NoMemoryException;
import io.filbert.object.ObjectRefusedException;
import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.HeapMessageWriter;
import io.filbert.protocol.RequestException;
import io.filbert.server.buffer.Buffer;
import io.filbert.server.buffer.BufferBudget;
import io.filbert.store.disk.DiskFault;
import io.filbert.store.disk.DiskTier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns whatever went wrong in a request into the error that its client gets. */
public final class Failures {
    private static final Logger LOG = LoggerFactory.getLogger(Failures.class);

    private Failures() {}

    public static RequestException toError(RuntimeException failure) {
        if (failure instanceof RequestException refusal) {
            return refusal;
        }
        if (failure instanceof ObjectRefusedException) {
            return new RequestException(ErrorCode.ILLEGAL_ARGUMENT, String.valueOf(failure.getMessage()));
        }
        if (failure instanceof NoMemoryException) {
            return new RequestException(ErrorCode.OVERLOAD, failure.getMessage() + "; nothing was changed");
        }
        if (failure instanceof DiskFault fault) {
            return new RequestException(
                    fault.overloaded ? ErrorCode.OVERLOAD : ErrorCode.GENERAL, String.valueOf(fault.getMessage()));
        }
        LOG.error("A request failed", failure);
        return new RequestException(ErrorCode.GENERAL, "Internal error; see the member's log: " + failure);
    }

    /** The error as a whole message. Callable from any thread. */
    public static Buffer toReply(BufferBudget budget, long correlationId, RequestException error) {
        HeapMessageWriter out = new HeapMessageWriter();
        out.error(correlationId, error);
        return budget.copyOfReply(out.buffer(), 0, out.position());
    }

    public static RequestException outOfMemory(@Nullable DiskTier disk) {
        return outOfMemory(
                "the member that owns this entry" + (disk == null ? "" : ", and its disk tier " + disk.trouble()));
    }

    public static RequestException outOfMemory(String where) {
        return new RequestException(
                ErrorCode.NATIVE_OUT_OF_MEMORY,
                "Native memory is full on " + where + "; remove entries or raise native-memory.capacity");
    }

    /** An owner knows only how much a backup can still take, not which of the two it lacks. */
    public static RequestException backupFull(boolean withPersistence) {
        String where = "a member that keeps a backup of this entry";
        return withPersistence
                ? new RequestException(
                        ErrorCode.NATIVE_OUT_OF_MEMORY,
                        "Native memory or the disk of persistence.base-dir is full on " + where
                                + ", whose log names the directory if it is the disk; remove entries or make room there")
                : outOfMemory(where);
    }

    public static RequestException diskFull(String directory) {
        return new RequestException(
                ErrorCode.GENERAL,
                "The disk of the persistence directory " + directory
                        + " is full on the member that owns this entry; remove entries or make room there");
    }

    public static RequestException resultDropped() {
        return new RequestException(
                ErrorCode.GENERAL,
                "The call has run, but the member's network buffers had no room for its result; make fewer such calls at once");
    }

    public static RequestException outcomeUnknown() {
        return new RequestException(
                ErrorCode.TARGET_DISCONNECTED, "The partition's owner was lost; the call may or may not have run");
    }

    /** As {@link #outcomeUnknown()}, but names the cause if this member is cut off. */
    public static RequestException outcomeUnknown(Routing routing) {
        Outage outage = routing.outage();
        return outage == null || !outage.minority()
                ? outcomeUnknown()
                : new RequestException(
                        ErrorCode.SPLIT_BRAIN_PROTECTION, "The call may or may not have run. " + outage.describe());
    }

    public static RequestException tooFewMembers(ObjectName object, int minimum, Routing routing) {
        String need = minimum == Protection.MAJORITY
                ? "a majority of the members, which this side of a split lacks. If the others are gone for good, run"
                        + " 'filbert recover --accept-loss'"
                : minimum + " members, and this cluster has " + routing.memberCount();
        return new RequestException(
                ErrorCode.SPLIT_BRAIN_PROTECTION, "Split brain protection: " + object + " needs " + need);
    }

    /** The same error, for a call that may have had its effect all the same. */
    public static RequestException inDoubt(RequestException error) {
        return new RequestException(error.code(), "The call may or may not have run. " + error.getMessage());
    }

    /** For a call that was refused before it had any effect. The outage may have ended just now. */
    public static RequestException unreachable(Routing routing) {
        Outage outage = routing.outage();
        return new RequestException(
                ErrorCode.SPLIT_BRAIN_PROTECTION, outage == null ? "Members were out of reach" : outage.describe());
    }

    /** Runs a task whose failure nobody else would see. */
    public static void guard(Runnable task) {
        try {
            task.run();
        } catch (RuntimeException | Error failure) {
            Fatal.stopIfFatal(failure);
            LOG.error("A worker's task failed", failure);
        }
    }
}

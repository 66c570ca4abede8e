package io.filbert.server.structure.map;

import io.filbert.failure.NoMemoryException;
import io.filbert.protocol.RequestException;
import io.filbert.server.engine.Failures;
import io.filbert.server.engine.Session;
import io.filbert.server.usercode.NeedsUserThread;
import io.filbert.server.usercode.UserErrors;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs a computation that may turn out to need user code, which no worker runs. */
public final class SideWork {
    private SideWork() {}

    /**
     * One of the two consumers is called, on the session's worker and possibly before this returns.
     *
     * @param isLong whether to leave the worker in any case; if not, the work is tried here first, so it must be safe to
     *     begin again
     */
    public static <T> void run(
            MapServices services,
            Session session,
            boolean isLong,
            Supplier<T> work,
            Consumer<T> then,
            Consumer<RequestException> onFailure) {
        Runnable next = isLong ? null : tryHere(work, then, onFailure);
        if (next != null) {
            next.run();
            return;
        }
        services.userClasses().threads(true).execute(() -> {
            try {
                T result = work.get();
                session.post(() -> then.accept(result));
            } catch (Throwable thrown) {
                RequestException error = UserErrors.toError(thrown);
                session.post(() -> onFailure.accept(error));
            }
        });
    }

    private static <T> @Nullable Runnable tryHere(
            Supplier<T> work, Consumer<T> then, Consumer<RequestException> onFailure) {
        try {
            T result = work.get();
            return () -> then.accept(result);
        } catch (NeedsUserThread elsewhere) {
            return null;
        } catch (RuntimeException failure) {
            RequestException error = Failures.toError(failure);
            return () -> onFailure.accept(error);
        } catch (OutOfMemoryError tooLarge) {
            // The work changes nothing that is shared.
            RequestException error = Failures.toError(NoMemoryException.of(tooLarge));
            return () -> onFailure.accept(error);
        }
    }
}

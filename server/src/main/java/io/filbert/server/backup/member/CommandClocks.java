package io.filbert.server.backup.member;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * How far this member's clock is ahead of each restoring command's. A request shows that plus the time that it was under
 * way, so the least that any has shown is the best guess. Thread-safe.
 */
final class CommandClocks {
    private static final int MAX_COMMANDS = 64;

    private final Map<@Nullable UUID, Long> leads = new LinkedHashMap<>(MAX_COMMANDS, 1, true);

    synchronized long lead(@Nullable UUID command, long sentMillis, long nowMillis) {
        long least = leads.merge(command, nowMillis - sentMillis, Math::min);
        if (leads.size() > MAX_COMMANDS) {
            leads.remove(leads.keySet().iterator().next());
        }
        return least;
    }
}

package io.filbert.server.config.keys;

import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;

/** Checks a directory that a member creates if it is missing. */
final class Directories {
    private Directories() {}

    static Path nearestExisting(Path directory) {
        Path existing = directory;
        while (!Files.exists(existing, LinkOption.NOFOLLOW_LINKS) && existing.getParent() != null) {
            existing = existing.getParent();
        }
        return existing;
    }

    /** Reports why not, if it cannot. */
    static boolean canBeMade(Path directory, String keyName, Problems.Place place, Problems problems) {
        Path existing = nearestExisting(directory);
        if (Files.isDirectory(existing) && Files.isWritable(existing)) {
            return true;
        }
        problems.error(
                place,
                (existing.equals(directory) ? "" : directory + " cannot be created, as ") + existing
                        + (Files.isDirectory(existing)
                                ? " is not writable by user " + System.getProperty("user.name")
                                : " is not a directory")
                        + "; choose another " + keyName);
        return false;
    }
}

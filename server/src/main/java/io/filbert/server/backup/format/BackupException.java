package io.filbert.server.backup.format;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** Says, in words for the user, why a backup or a restore has failed. */
public final class BackupException extends RuntimeException {
    public BackupException(String text) {
        super(text);
    }

    public BackupException(String text, Throwable cause) {
        super(text, cause);
    }

    /** For a file that cannot be used. The JDK's exceptions often have nothing but the path as their text. */
    static BackupException of(Path file, String verb, IOException cause) {
        String reason = cause instanceof NoSuchFileException
                ? "No such file or directory"
                : cause instanceof AccessDeniedException
                        ? "Permission denied"
                        : cause instanceof FileSystemException other ? other.getReason() : cause.getMessage();
        return new BackupException("Cannot " + verb + " " + file + ": " + reason, cause);
    }
}

package io.filbert.server.backup.tool;

/** Hears how a backup or a restore is getting on, many times a second and on its thread. */
public interface Progress {
    /**
     * Says how far it has come.
     *
     * @param activity a word such as {@code Verifying}
     * @param fraction from 0 to 1
     * @param bytes those that it has dealt with
     */
    void update(String activity, double fraction, long bytes);

    /** Something that the user should know, although it is no failure. */
    void note(String text);
}

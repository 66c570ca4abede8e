package io.filbert.simulation;

/** The clients of one structure, and the model that their history has to fit. */
interface SimStructure {
    /** Starts clients that go on while {@link CacheClients#running}. */
    void start();

    /** Whether its clients have come to their end, after they were told to stop. */
    boolean isAtRest();

    /** Checks the history, at rest and in a settled cluster. It may send calls and run the clock. */
    void check();
}

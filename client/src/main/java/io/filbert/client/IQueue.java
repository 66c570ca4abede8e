package io.filbert.client;

import java.util.concurrent.BlockingQueue;

/**
 * A first-in, first-out queue in the cluster. A call that waits notices an interrupt within a second. If it has added or
 * taken its item by then, it returns as usual and leaves the thread interrupted, so that no item is lost.
 */
public interface IQueue<E> extends BlockingQueue<E>, ICollection<E> {}

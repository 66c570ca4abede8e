package io.filbert.client.cp;

import io.filbert.client.DistributedObject;
import java.util.concurrent.TimeUnit;

/** A count that threads wait for to reach 0. It can then be set again. */
public interface ICountDownLatch extends DistributedObject {
    /** Sets the count if it is 0, and returns whether it did. */
    boolean trySetCount(int count);

    /** Takes 1 from the count, unless it is 0. */
    void countDown();

    /** Returns the count. */
    int getCount();

    /** Returns whether the count has reached 0 in time. */
    boolean await(long time, TimeUnit unit) throws InterruptedException;
}

/**
 * How far each source's stream has come. {@link StreamPositions} compares that with the end of the
 * log, and waits for it, which a verdict depends on. {@link StreamTimes} gives the same as a time,
 * and never waits. {@link BacklogWait} only makes room for a stream that lags, and proves nothing.
 */
package io.afterimage.detector.position;

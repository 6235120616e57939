package io.afterimage.tracker.source;

/** What a reader of stock Debezium records must be told about the server, or may ask it. */
public interface LogContext {}

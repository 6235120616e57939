package io.afterimage.tracker.mysql.binlog;

import com.github.shyiko.mysql.binlog.event.DeleteRowsEventData;
import com.github.shyiko.mysql.binlog.event.UpdateRowsEventData;
import com.github.shyiko.mysql.binlog.event.WriteRowsEventData;
import io.afterimage.tracker.change.Change;
import io.afterimage.tracker.change.Row;
import io.afterimage.tracker.change.TableShape;
import io.afterimage.tracker.mysql.binlog.BinlogEvent.RowImages;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Turns one table's raw rows into {@link Row}s. It empties the raw rows, to free large values. */
record RowDecoder(TableShape shape, Change.Cause cause, List<ColumnDecoder> columns) {
  boolean isWhole(BitSet logged) {
    return logged.nextClearBit(0) >= columns.size();
  }

  List<RowImages> inserted(WriteRowsEventData event) {
    List<RowImages> rows = new ArrayList<>(event.getRows().size());
    for (Serializable[] raw : event.getRows()) {
      rows.add(new RowImages(null, row(raw, event.getIncludedColumns())));
    }
    return rows;
  }

  List<RowImages> deleted(DeleteRowsEventData event) {
    List<RowImages> rows = new ArrayList<>(event.getRows().size());
    for (Serializable[] raw : event.getRows()) {
      rows.add(new RowImages(row(raw, event.getIncludedColumns()), null));
    }
    return rows;
  }

  List<RowImages> updated(UpdateRowsEventData event) {
    List<RowImages> rows = new ArrayList<>(event.getRows().size());
    for (Map.Entry<Serializable[], Serializable[]> raw : event.getRows()) {
      @Nullable Object[] before = spread(raw.getKey(), event.getIncludedColumnsBeforeUpdate());
      @Nullable Object[] after = spread(raw.getValue(), event.getIncludedColumns());
      for (int i = 0; i < columns.size(); i++) {
        // Most columns are unchanged, and then both rows share one value.
        if (after[i] == Row.UNKNOWN || Objects.deepEquals(before[i], after[i])) {
          after[i] = null;
          before[i] = decode(i, before[i]);
          after[i] = before[i];
        } else {
          before[i] = decode(i, before[i]);
          after[i] = decode(i, after[i]);
        }
      }
      rows.add(new RowImages(new Row(before), new Row(after)));
    }
    return rows;
  }

  private Row row(Serializable[] raw, BitSet logged) {
    @Nullable Object[] values = spread(raw, logged);
    for (int i = 0; i < values.length; i++) {
      values[i] = decode(i, values[i]);
    }
    return new Row(values);
  }

  private @Nullable Object[] spread(Serializable[] raw, BitSet logged) {
    @Nullable Object[] values = new Object[columns.size()];
    int next = 0;
    for (int i = 0; i < values.length; i++) {
      values[i] = logged.get(i) ? raw[next++] : Row.UNKNOWN;
    }
    Arrays.fill(raw, null);
    return values;
  }

  private @Nullable Object decode(int column, @Nullable Object raw) {
    return raw == null || raw == Row.UNKNOWN ? raw : columns.get(column).decode().apply(raw);
  }
}

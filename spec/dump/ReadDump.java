import java.io.File;
import java.util.*;
import org.graalvm.visualvm.lib.jfluid.heap.*;

/** Prints what VisualVM's heap library finds in a dump: every class's count, then the way to some objects. */
public class ReadDump {
    public static void main(String[] args) throws Exception {
        Heap heap = HeapFactory.createHeap(new File(args[0]));
        for (JavaClass each : heap.getAllClasses())
            System.out.println("count " + each.getName() + " " + each.getInstancesCount());
        for (String name : Arrays.asList(args).subList(1, args.length)) {
            Instance object = heap.getJavaClassByName(name).getInstances().get(0);
            System.out.println("path " + name + " " + pathTo(heap, object));
            for (FieldValue field : object.getFieldValues())
                if (!(field instanceof ObjectFieldValue))
                    System.out.println("field " + field.getField().getName() + " " + field.getValue());
        }
    }

    static String pathTo(Heap heap, Instance object) {
        for (GCRoot root : heap.getGCRoots(object)) {
            if (!(root instanceof JavaFrameGCRoot frame)) return root.getKind();
            return frame.getThreadGCRoot().getStackTrace()[frame.getFrameNumber()].toString();
        }
        Instance holder = object.getNearestGCRootPointer();
        for (Value reference : object.getReferences()) {
            if (!reference.getDefiningInstance().equals(holder)) continue;
            return pathTo(heap, holder) + " > "
                + (reference instanceof FieldValue field ? field.getField().getName() : ((ArrayItemValue) reference).getIndex());
        }
        throw new AssertionError("nothing holds " + object);
    }
}

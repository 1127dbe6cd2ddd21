// jars: clojure
package programs;

import static support.Show.show;

/** Clojure boots, then compiles and runs lazy sequences, protocols, macros and transactions. */
public class Clojure {
    static final String PROGRAM = """
        (ns sample (:require [clojure.string :as string]))

        (defprotocol Shape (area [shape]))
        (defrecord Square [side] Shape (area [_] (* side side)))
        (defmulti size class)
        (defmethod size String [text] (count text))
        (defmethod size :default [_] 0)
        (defmacro unless [test & body] `(when-not ~test ~@body))

        (def fibonacci (lazy-cat [0N 1N] (map + fibonacci (rest fibonacci))))
        (println (nth fibonacci 150) (area (->Square 3/2)) (map size ["four" 4]) (unless false :ran))
        (println (into (sorted-map) (frequencies (map #(mod (* % %) 7) (range 5000)))))
        (println (transduce (comp (filter odd?) (map inc)) + (range 10000)) (string/upper-case "eden"))

        (let [from (ref 400) to (ref 0)
              movers (doall (repeatedly 4 #(future (dotimes [_ 50] (dosync (alter from dec) (alter to inc))))))]
          (run! deref movers)
          (println @from @to))
        (shutdown-agents)
        (try (/ 1 0) (catch ArithmeticException e (.getMessage e)))
        """;

    public static void main(String[] args) {
        show("result", clojure.java.api.Clojure.var("clojure.core", "load-string").invoke(PROGRAM));
    }
}

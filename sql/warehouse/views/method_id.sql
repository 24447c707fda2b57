-- The key of a method in a run. A method that needs no run, such as a score file, passes NULL.
create or replace macro method_id(run, method) as md5(concat(method, chr(10), run));

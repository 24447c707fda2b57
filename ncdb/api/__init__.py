"""One public function for each command. Each reads its inputs, samples, encodes, stores and evaluates."""

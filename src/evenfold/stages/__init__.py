"""The five stages. Each reads its inputs, calls the packages below, and writes its outputs."""

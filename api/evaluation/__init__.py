"""`mnemolog eval`: measures recall on labelled questions, in throwaway copies of the memory."""

"""What a pricing team does with the warehouse: watches and alerts."""
